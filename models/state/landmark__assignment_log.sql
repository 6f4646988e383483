{{ landmark.published_table() }}
