{{ landmark.serving_results('test_scores') }}
