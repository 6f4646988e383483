{{ landmark.serving_results('metrics') }}
