{{ landmark.inline_rows({
    'task': 'string', 'purpose': 'string', 'rule': 'string', 'is_wanted': 'boolean',
    'event_type': 'string', 'days': 'double', 'attribute': 'string', 'value': 'string',
}, landmark.plan().population_rules) }}
