{{ landmark.inline_rows(
    {
        'campaign_id': 'string', 'priority': 'int', 'task': 'string', 'decided': 'string', 'kind': 'string',
        'aim_at': 'string', 'goal': 'string', 'rank_by': 'string', 'min_score': 'double', 'max_score': 'double',
        'max_customers': 'bigint', 'max_contacts': 'bigint', 'holdout_share': 'double',
        'cap_contacts': 'bigint', 'cap_days': 'double',
    },
    landmark.plan().campaigns
) }}
