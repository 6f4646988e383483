with grids as (
    {{ landmark.inline_rows(
        {'task': 'string', 'step_us': 'bigint', 'is_monthly': 'boolean', 'is_training_grid': 'boolean'}, landmark.plan().grids
    ) }}
),

first_arrival as (
    select min(feed_days.first_available_at) as arrived_at
    from {{ ref('landmark__feed_days') }} as feed_days
),

ranges as (
    select
        grids.*,
        {{ landmark.floor_micros(landmark.micros('clock.now_at'), 'grids.step_us') }} as last_us,
        {{ landmark.micros('greatest(first_arrival.arrived_at, tasks.starts_at)') }} as first_us
    from grids
    inner join {{ ref('landmark__tasks') }} as tasks on grids.task = tasks.task
    cross join first_arrival
    cross join {{ ref('landmark__clock') }} as clock
),

steps as (
    select
        *,
        {{ landmark.count_up_to('floor((last_us - first_us) / step_us)') }} as steps_back
    from ranges
    where last_us >= first_us
),

ticks as (
    select
        task,
        is_monthly,
        is_training_grid,
        {{ landmark.from_micros('last_us - steps_back * step_us') }} as as_of
    from steps
),

snapshots as (
    select
        task,
        as_of,
        bool_or(is_training_grid) as is_on_grid,
        as_of = max(as_of) over (partition by task) as is_current
    from ticks
    where not is_monthly or day(as_of) = 1
    group by task, as_of
),

campaign_snapshots as (
    select distinct
        task,
        as_of
    from {{ ref('landmark__contacts') }}
)

-- Of a scoring grid only the newest snapshot is needed, and those whose outcomes a campaign is measured by.
select snapshots.*
from snapshots
left join campaign_snapshots on snapshots.task = campaign_snapshots.task and snapshots.as_of = campaign_snapshots.as_of
where snapshots.is_on_grid or snapshots.is_current or campaign_snapshots.task is not null
