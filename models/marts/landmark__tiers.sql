{{ landmark.serving_results('tiers') }}
