{% set plan = landmark.plan() %}
{% set yes, no = landmark.literals(plan.yes_words), landmark.literals(plan.no_words) %}

with rules as (
    {{ landmark.inline_rows(
        {
            'campaign_id': 'string', 'rule': 'string', 'subject': 'string', 'value': 'string', 'answer': 'boolean',
            'within_days': 'double',
        },
        plan.campaign_rules
    ) }}
),

-- Rows that were left out count too: an opt-out with no valid date is an opt-out.
seen as (
    select distinct
        'attribute' as kind,
        attribute as subject,
        lower(value) as value
    from {{ ref('landmark__typed_attributes') }}
    where attribute in (select rules.subject from rules)

    union all

    select distinct
        'event' as kind,
        event_type as subject,
        null as value
    from {{ ref('landmark__typed_events') }}
    where event_type in (select rules.subject from rules where rules.rule = 'suppress_event')

    union all

    select distinct
        'event' as kind,
        event_type as subject,
        null as value
    from {{ ref('landmark__contacts') }}
),

-- A yes-or-no rule fits any column of answers. Any other needs one of its own values to be there.
fitting as (
    select distinct
        rules.campaign_id,
        rules.rule,
        rules.subject
    from rules
    inner join seen on rules.subject = seen.subject and (rules.rule = 'suppress_event') = (seen.kind = 'event')
    where
        rules.rule in ('suppress_event', 'targeting')
        or rules.value = seen.value
        or (rules.answer is not null and coalesce(seen.value in ({{ yes }}, {{ no }}), true))
)

select
    rules.*,
    fitting.campaign_id is not null as is_in_data
from rules
left join fitting on rules.campaign_id = fitting.campaign_id and rules.rule = fitting.rule and rules.subject = fitting.subject
