with declared as (
    {{ landmark.inline_rows(
        {
            'campaign_id': 'string', 'priority': 'int', 'task': 'string', 'decided': 'string', 'kind': 'string',
            'per': 'string', 'written_aim': 'string', 'goal': 'string', 'rank_by': 'string', 'min_score': 'double',
            'max_score': 'double', 'max_customers': 'bigint', 'max_contacts': 'bigint', 'holdout_share': 'double',
            'cap_contacts': 'bigint', 'cap_days': 'double',
        },
        landmark.plan().campaigns
    ) }}
)

-- A category is the same in any letter case. An item's id may be a code in which case counts.
select
    *,
    case when per = 'category' then lower(written_aim) else written_aim end as aim_at
from declared
