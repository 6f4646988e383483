{{ landmark.typed_rows('episodes') }}
