{{ landmark.serving_results('periods') }}
