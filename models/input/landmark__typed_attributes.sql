{{ landmark.typed_rows('attributes') }}
