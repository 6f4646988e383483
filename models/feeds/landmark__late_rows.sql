{%- set week = landmark.days(7) -%}
-- Without available_at, only the builds can tell when a row came: each one counts the rows of every week.
with build as (
    select
        build.dataset,
        build.run_started_at,
        clock.now_at
    from {{ ref('landmark__build') }} as build
    cross join {{ ref('landmark__clock') }} as clock
),

earlier_runs as (
    select
        runs.run_id,
        runs.now_at,
        row_number() over (order by runs.run_started_at desc) as runs_back
    from {{ landmark.state('runs') }} as runs
    inner join build
        on runs.dataset = build.dataset and runs.now_at <= build.now_at and runs.run_started_at < build.run_started_at
),

logged as (
    select
        earlier_runs.runs_back,
        earlier_runs.now_at,
        input_log.row_type,
        input_log.week_at,
        input_log.row_count
    from {{ landmark.state('input_log') }} as input_log
    inner join earlier_runs on input_log.run_id = earlier_runs.run_id
    where input_log.input = 'events'

    union all

    select
        0 as runs_back,
        build.now_at,
        counts.row_type,
        counts.week_at,
        counts.row_count
    from {{ ref('landmark__input_counts') }} as counts
    cross join build
    where counts.input = 'events'
),

unstamped as (
    select
        row_type as feed,
        {{ landmark.from_micros(landmark.floor_micros(landmark.micros('cast(event_day as timestamp)'), week)) }} as week_at,
        sum(assumed_count) as row_count
    from {{ ref('landmark__input_profile') }}
    where input = 'events' and reason is null and is_arrived and assumed_count > 0
    group by 1, 2
),

weeks as (
    select
        row_type as feed,
        runs_back,
        now_at,
        week_at,
        sum(row_count) as row_count
    from logged
    where
        row_type in (select task_feeds.feed from {{ ref('landmark__task_feeds') }} as task_feeds)
        and row_type in (select unstamped.feed from unstamped)
    group by row_type, runs_back, now_at, week_at
),

extents as (
    select
        feed,
        runs_back,
        now_at,
        min(week_at) as first_week_at,
        max(week_at) as last_week_at
    from weeks
    group by feed, runs_back, now_at
),

-- A week gains rows late if the build before had read rows of a later week.
gains as (
    select
        weeks.*,
        extents.now_at as unseen_at,
        weeks.row_count - coalesce(earlier.row_count, 0) as gained_count
    from weeks
    inner join extents on weeks.feed = extents.feed and weeks.runs_back + 1 = extents.runs_back
    left join weeks as earlier
        on weeks.feed = earlier.feed and weeks.runs_back + 1 = earlier.runs_back and weeks.week_at = earlier.week_at
    where
        weeks.week_at >= extents.first_week_at
        and weeks.week_at < extents.last_week_at
        and weeks.row_count > coalesce(earlier.row_count, 0)
),

-- Where only some rows lack available_at, those whose stamp says that they came between the two builds are no news.
stamped as (
    select
        gains.feed,
        gains.runs_back,
        gains.week_at,
        count(*) as row_count
    from gains
    inner join {{ ref('landmark__typed_events') }} as events
        on
            gains.feed = events.event_type
            and {{ landmark.micros('gains.week_at') }} = {{ landmark.floor_micros(landmark.micros('events.event_time'), week) }}
            and gains.unseen_at < events.available_at
            and gains.now_at >= events.available_at
    where events.exclusion_reason is null and not events.is_availability_assumed
    group by gains.feed, gains.runs_back, gains.week_at
),

unexplained as (
    select
        gains.*,
        least(gains.gained_count - coalesce(stamped.row_count, 0), unstamped.row_count) as late_count
    from gains
    inner join unstamped on gains.feed = unstamped.feed and gains.week_at = unstamped.week_at
    left join stamped on gains.feed = stamped.feed and gains.runs_back = stamped.runs_back and gains.week_at = stamped.week_at
)

select
    feed,
    week_at,
    now_at as seen_at,
    unseen_at,
    runs_back = 0 as is_new,
    cast(late_count as bigint) as late_count,
    cast(row_count as bigint) as row_count,
    cast(ceil(round(24 * ({{ landmark.days_between('week_at', 'now_at') }} - 7), 6)) as bigint) as late_hours,
    -- A straggler, a refilled gap and a repair of old history say nothing of how long to wait.
    late_count between 0.01 * row_count and 0.5 * row_count
    and {{ landmark.days_between('week_at', 'now_at') }} <= 7 + 35 as is_habit
from unexplained
where late_count > 0
