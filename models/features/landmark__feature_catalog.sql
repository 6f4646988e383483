{{ landmark.inline_rows({
    'feature': 'string',
    'relation': 'string',
    'family': 'string',
    'source': 'string',
    'aggregate': 'string',
    'window_days': 'double',
    'data_type': 'string',
    'description': 'string',
    'is_declared': 'boolean',
    'definition': 'string',
}, landmark.feature_plan().catalog) }}
