select distinct
    assignments.task,
    assignments.as_of,
    {{ landmark.logged_id('assignments.customer_id') }} as customer_id,
    assignments.episode_id
from {{ landmark.state('assignment_log') }} as assignments
inner join {{ ref('landmark__build') }} as build on assignments.dataset = build.dataset
inner join {{ ref('landmark__clock') }} as clock on assignments.assigned_at <= clock.now_at
inner join {{ ref('landmark__tasks') }} as tasks on assignments.task = tasks.task
where tasks.per is not null
