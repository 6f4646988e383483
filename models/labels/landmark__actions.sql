{% set roles = landmark.event_roles() %}

select
    customer_id,
    campaign_id,
    event_type,
    event_type in ({{ landmark.literals(roles.holdout) }}) as is_holdout,
    event_time,
    known_from,
    known_until
from {{ ref('landmark__events') }}
where event_type in ({{ landmark.literals(roles.action + roles.holdout) }})
