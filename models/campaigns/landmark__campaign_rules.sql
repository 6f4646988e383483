with rules as (
    {{ landmark.inline_rows(
        {'campaign_id': 'string', 'rule': 'string', 'subject': 'string', 'value': 'string', 'within_days': 'double'},
        landmark.campaigns() | map(attribute='rules') | sum(start=[])
    ) }}
),

checked as (
    select
        *,
        case
            when rule = 'suppress_event'
                then subject in (select events.event_type from {{ ref('landmark__events') }} as events)
            else subject in (select attributes.attribute from {{ ref('landmark__attributes') }} as attributes)
        end as is_in_data
    from rules
)

select * from checked
