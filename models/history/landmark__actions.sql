{% set plan = landmark.plan() %}

-- Stored, so that the view landmark__snapshots reads nothing that a refused input has replaced.
select
    customer_id,
    campaign_id,
    event_type,
    coalesce(event_type in ({{ landmark.literals(plan.roles.holdout) }}), false) as is_holdout,
    event_time,
    known_from,
    known_until
from {{ ref('landmark__events') }}
where event_type in ({{ landmark.literals(plan.occasional_feeds) }})
