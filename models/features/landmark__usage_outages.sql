{% set day = landmark.days() %}

-- A day is judged on what had arrived by its start, so a later build finds the same outages.
with windows as (
    {{ landmark.inline_rows(
        {'feature': 'string', 'feed': 'string', 'window_days': 'int'}, landmark.feature_plan().outage_windows
    ) }}
),

snapshot_days as (
    select distinct {{ landmark.floor_micros(landmark.micros('as_of'), day) }} as day_us
    from {{ ref('landmark__spine') }}
),

arrivals as (
    select
        feed,
        {{ landmark.micros('event_day') }} as day_us,
        {{ landmark.micros('arrived_by') }} as arrived_us,
        sum(row_count) over (partition by feed, event_day order by arrived_by) as rows_so_far
    from {{ ref('landmark__arrival_hours') }}
    where not is_episode
),

feed_days as (
    select
        feed,
        day_us,
        min(arrived_us) as seen_us,
        min(case when rows_so_far >= 10 then arrived_us end) as busy_us
    from arrivals
    group by feed, day_us
),

-- Ten busy days in a fortnight make a feed steady. In any other feed, days without rows are ordinary.
steady_feeds as (
    select
        feed,
        busy_us as steady_us
    from feed_days
    where busy_us is not null
    qualify row_number() over (partition by feed, floor(day_us / {{ 14 * day }}) order by busy_us) = 10
),

steady_features as (
    select
        windows.feature,
        min(steady_feeds.steady_us) as steady_us
    from windows
    inner join steady_feeds on windows.feed = steady_feeds.feed
    group by windows.feature
)

select
    windows.feature,
    snapshot_days.day_us
from windows
inner join steady_features on windows.feature = steady_features.feature
inner join snapshot_days on steady_features.steady_us <= snapshot_days.day_us
left join feed_days
    on
        windows.feed = feed_days.feed
        and snapshot_days.day_us - windows.window_days * {{ day }} <= feed_days.day_us
        and snapshot_days.day_us > feed_days.day_us
        and snapshot_days.day_us >= feed_days.seen_us
group by windows.feature, windows.window_days, snapshot_days.day_us
having 2 * count(distinct feed_days.day_us) < windows.window_days
