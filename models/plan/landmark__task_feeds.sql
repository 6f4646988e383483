{{ landmark.inline_rows({'task': 'string', 'feed': 'string'}, landmark.plan().task_feeds) }}
