{{ landmark.serving_results('splits') }}
