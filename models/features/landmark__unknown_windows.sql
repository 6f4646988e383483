-- A snapshot is judged on what was known at the start of its day.
with windows as (
    {{ landmark.inline_rows(
        {'window_no': 'int', 'feed': 'string', 'window_days': 'int'}, landmark.feature_plan().feed_windows
    ) }}
),

snapshot_days as (
    select distinct
        {{ landmark.day_no('as_of') }} as day_no,
        {{ landmark.day_start(landmark.day_no('as_of')) }} as day_at
    from {{ ref('landmark__spine') }}
),

losses as (
    select
        windows.window_no,
        windows.feed,
        snapshot_days.day_no,
        cast(sum(missing_days.lost_days) as double) / windows.window_days as lost_share
    from windows
    inner join {{ ref('landmark__missing_days') }} as missing_days on windows.feed = missing_days.feed
    inner join snapshot_days
        on
            missing_days.day_no >= snapshot_days.day_no - windows.window_days
            and missing_days.day_no < snapshot_days.day_no
            and missing_days.known_from <= snapshot_days.day_at
            and missing_days.closed_at > snapshot_days.day_at
    group by windows.window_no, windows.feed, windows.window_days, snapshot_days.day_no
),

-- A window over several feeds weighs each by its usual volume, in the days that fell due last.
volumes as (
    select
        due_days.feed,
        snapshot_days.day_no,
        coalesce(max_by(due_days.daily_count, due_days.day_no), 0) as daily_count
    from {{ ref('landmark__due_days') }} as due_days
    inner join snapshot_days
        on due_days.due_at <= snapshot_days.day_at and due_days.day_no >= snapshot_days.day_no - 42
    where snapshot_days.day_no in (select losses.day_no from losses)
    group by due_days.feed, snapshot_days.day_no
)

select
    windows.window_no,
    volumes.day_no
from windows
inner join volumes on windows.feed = volumes.feed
left join losses on windows.window_no = losses.window_no and windows.feed = losses.feed and volumes.day_no = losses.day_no
group by windows.window_no, volumes.day_no
having round(coalesce(
    sum(losses.lost_share * volumes.daily_count) / nullif(sum(volumes.daily_count), 0), max(losses.lost_share)
), 6) > 0.25
