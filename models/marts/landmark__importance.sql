{{ landmark.serving_results('importance') }}
