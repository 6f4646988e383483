with spine as (
    select * from {{ ref('landmark__spine') }}
),

lists as (
    select distinct
        spine.task,
        spine.customer_id,
        spine.as_of,
        tasks.is_only_new
    from spine
    inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
    where tasks.per is not null
),

taken as (
    select distinct
        lists.task,
        lists.customer_id,
        lists.as_of,
        lists.is_only_new,
        events.episode_id
    from lists
    inner join {{ ref('landmark__label_windows') }} as windows on lists.task = windows.task and lists.as_of = windows.as_of
    inner join {{ ref('landmark__outcome_events') }} as events
        on
            lists.task = events.task
            and lists.customer_id = events.customer_id
            and windows.label_start <= events.event_time
            and windows.label_end > events.event_time
    where events.known_until = {{ landmark.end_of_time() }} and events.episode_id is not null
)

select
    taken.task,
    taken.customer_id,
    taken.as_of,
    count(*) as missed_count
from taken
left join spine
    on
        taken.task = spine.task
        and taken.customer_id = spine.customer_id
        and taken.as_of = spine.as_of
        and taken.episode_id = spine.episode_id
left join {{ ref('landmark__holdings') }} as holdings
    on
        taken.task = holdings.task
        and taken.customer_id = holdings.customer_id
        and taken.as_of = holdings.as_of
        and taken.episode_id = holdings.episode_id
where spine.task is null and (not taken.is_only_new or holdings.task is null)
group by taken.task, taken.customer_id, taken.as_of
