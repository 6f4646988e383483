select
    assignments.task,
    assignments.as_of,
    {{ landmark.logged_id('assignments.customer_id') }} as customer_id,
    assignments.campaign_id,
    case when assignments.arm = 'treatment' then 'contact' else 'holdout' end as event_type,
    assignments.assigned_at as event_time,
    assignments.assigned_at as available_at
from {{ landmark.state('assignment_log') }} as assignments
inner join {{ ref('landmark__build') }} as build on assignments.dataset = build.dataset
inner join {{ ref('landmark__clock') }} as clock on assignments.assigned_at < clock.now_at
