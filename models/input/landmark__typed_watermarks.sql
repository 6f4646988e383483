{{ landmark.typed_rows('watermarks') }}
