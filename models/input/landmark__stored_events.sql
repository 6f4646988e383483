{{ landmark.typed_rows('events') }}
