with assignments as (
    {{ landmark.past_assignments() }}
)

select
    assignments.task,
    assignments.as_of,
    assignments.customer_id,
    assignments.campaign_id,
    case when assignments.arm = 'treatment' then 'contact' else 'holdout' end as event_type,
    assignments.assigned_at as event_time,
    assignments.assigned_at as available_at
from assignments
cross join {{ ref('landmark__clock') }} as clock
where assignments.assigned_at < clock.now_at
