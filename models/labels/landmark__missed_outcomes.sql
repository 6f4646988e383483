-- Where a window ends before the next one starts, as 30 days do in a month of 31. A task with `per` means to sample time.
with holes as (
    select
        windows.task,
        windows.as_of,
        windows.label_end as starts_at,
        lead(windows.label_start) over (partition by windows.task order by windows.as_of) as ends_at
    from {{ ref('landmark__label_windows') }} as windows
    inner join {{ ref('landmark__calendar') }} as calendar on windows.task = calendar.task and windows.as_of = calendar.as_of
    where
        calendar.is_on_grid
        and windows.task in (select tasks.task from {{ ref('landmark__tasks') }} as tasks where tasks.per is null)
    qualify starts_at < ends_at
),

missed as (
    select
        holes.task,
        spine.customer_id,
        events.event_time as outcome_at
    from holes
    inner join {{ ref('landmark__spine') }} as spine on holes.task = spine.task and holes.as_of = spine.as_of
    inner join {{ ref('landmark__outcome_events') }} as events
        on
            spine.task = events.task
            and spine.customer_id = events.customer_id
            and holes.starts_at <= events.event_time
            and holes.ends_at > events.event_time
    where events.known_until = {{ landmark.end_of_time() }} and not events.is_indeterminate

    union distinct

    select
        holes.task,
        decisions.customer_id,
        departures.ended_at as outcome_at
    from holes
    inner join {{ ref('landmark__episode_decisions') }} as decisions
        on holes.task = decisions.task and holes.as_of = decisions.as_of
    inner join {{ ref('landmark__departures') }} as departures
        on
            decisions.task = departures.task
            and decisions.account_id = departures.customer_id
            and decisions.episode_id = departures.episode_id
            and holes.starts_at <= departures.ended_at
            and holes.ends_at > departures.ended_at
    where departures.known_until = {{ landmark.end_of_time() }} and not departures.is_retraction
)

select
    task,
    count(*) as outcome_count
from missed
group by task
