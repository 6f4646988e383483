{% set snapshot_count = 8 %}

-- Only an event can happen to somebody outside the population. Whoever is not there cannot lapse or leave.
with matured as (
    select
        windows.task,
        windows.as_of,
        windows.label_start,
        windows.label_end,
        min(windows.as_of) over (partition by windows.task) as first_as_of
    from {{ ref('landmark__label_windows') }} as windows
    inner join {{ ref('landmark__tasks') }} as tasks on windows.task = tasks.task
    where windows.matured_at is not null and tasks.decided = 'grid' and tasks.episode_type is null and not tasks.is_absent
),

-- With less than one horizon of history behind a snapshot, nearly everybody looks new.
windows as (
    select *
    from matured
    where as_of - first_as_of >= label_end - label_start
    qualify row_number() over (partition by task order by as_of desc) <= {{ snapshot_count }}
),

members as (
    select distinct
        spine.task,
        spine.as_of,
        spine.customer_id
    from {{ ref('landmark__spine') }} as spine
    inner join windows on spine.task = windows.task and spine.as_of = windows.as_of
),

-- Somebody who was scored as a visitor, and signed in to buy, was covered.
people as (
    select
        windows.task,
        windows.as_of,
        count(members.customer_id) > 0 as is_covered
    from windows
    inner join {{ ref('landmark__outcome_events') }} as events
        on windows.task = events.task and windows.label_start <= events.event_time and windows.label_end > events.event_time
    left join members
        on windows.task = members.task and windows.as_of = members.as_of and events.customer_id = members.customer_id
    where events.known_until = {{ landmark.end_of_time() }} and not events.is_indeterminate
    group by windows.task, windows.as_of, events.owner_id
)

select
    task,
    min(as_of) as first_as_of,
    max(as_of) as last_as_of,
    count(*) as outcome_count,
    count(case when is_covered then 1 end) as covered_count,
    cast(count(case when is_covered then 1 end) as double) / count(*) as coverage
from people
group by task
