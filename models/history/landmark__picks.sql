{{ config(materialized='landmark_view') }}

select
    events.task,
    events.customer_id,
    events.episode_id,
    events.event_time,
    events.known_from,
    events.known_until
from {{ ref('landmark__outcome_events') }} as events
inner join {{ ref('landmark__tasks') }} as tasks on events.task = tasks.task
where tasks.per is not null and events.episode_id is not null and events.customer_id = events.owner_id
