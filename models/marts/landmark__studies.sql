{{ landmark.serving_results('studies') }}
