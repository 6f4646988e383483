{{ landmark.serving_results('reliability') }}
