{{ landmark.typed_rows('identities') }}
