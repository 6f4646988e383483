{{ landmark.serving_results('lift') }}
