{% set plan = landmark.plan() %}

with open_gaps as (
    select * from {{ ref('landmark__open_gaps') }}
),

windows as (
    {{ landmark.inline_rows({'window_no': 'int', 'feed': 'string'}, landmark.feature_plan().feed_windows) }}
),

-- The feeds behind the features that a gap has made unknown in a task's newest snapshot.
blind_feeds as (
    select windows.feed
    from windows
    inner join {{ ref('landmark__unknown_windows') }} as unknown_windows on windows.window_no = unknown_windows.window_no
    where unknown_windows.day_no in (
        select {{ landmark.day_no('max(spine.as_of)') }} from {{ ref('landmark__spine') }} as spine
        where spine.is_current
        group by spine.task
    )
),

newest as (
    select max(arrived_by) as arrived_by from {{ ref('landmark__arrival_hours') }}
),

gaps as (
    select
        open_gaps.*,
        open_gaps.feed in (select task_feeds.feed from {{ ref('landmark__task_feeds') }} as task_feeds)
        or coalesce(open_gaps.feed in ({{ landmark.literals(plan.roles.purchase) }}), false) as is_vital,
        open_gaps.feed in (select blind_feeds.feed from blind_feeds) as is_blinding,
        {{ landmark.day_no('clock.now_at') }} - open_gaps.last_day_no as days_since,
        {{ landmark.days_between('cast(open_gaps.first_day as timestamp)', 'clock.now_at') }} as age_days,
        newest.arrived_by > open_gaps.known_from as is_outlived
    from open_gaps
    cross join {{ ref('landmark__clock') }} as clock
    cross join newest
),

-- A vital feed that has all but stopped for three trading days, while rows still come, would spoil the scores. If nothing
-- comes, the input is stale. Any other feed is taken as retired after nine weeks.
stalled_feeds as (
    select
        'stalled_feed' as kind,
        case
            when is_declared or not (is_vital and is_blinding) then 'warning'
            when is_ongoing and is_outlived and delivered_share < 0.2 and day_count >= 3 then 'error'
            else 'warning'
        end as severity,
        concat(feed, ', from ', first_day) as subject,
        concat(
            message, ' Labels that need those days are withheld.',
            case
                when is_blinding and days_since <= 28
                    then ' Scores rest on partly unknown features, and a population with a window may hold the wrong customers.'
                else ''
            end
        ) as message,
        case when is_declared then 'Use the scores with care until this alert clears.' else remedy end as remedy
    from gaps
    where
        case
            when is_declared then is_blinding and days_since <= 28
            when is_ongoing and not is_outlived
                then not exists (select 1 from {{ ref('landmark__input_changes') }} as changes where changes.kind = 'stale_input')
            else is_vital or case when is_ongoing then age_days else days_since end <= 63
        end
),

matured as (
    select
        late_rows.feed,
        late_rows.week_at,
        late_rows.late_count,
        late_rows.row_count,
        case when late_rows.is_habit then late_rows.late_hours end as late_hours
    from {{ ref('landmark__late_rows') }} as late_rows
    where
        late_rows.is_new
        and exists (
            select 1
            from {{ ref('landmark__watermarks') }} as watermarks
            where
                watermarks.feed = late_rows.feed
                and watermarks.recorded_at <= late_rows.unseen_at
                and watermarks.complete_through >= {{ landmark.add_days('late_rows.week_at', 7) }}
        )
),

late_rows as (
    select
        'late_rows' as kind,
        'warning' as severity,
        feed as subject,
        concat(
            'Since the last build, the feed ', feed, ' has gained ', {{ landmark.counted('sum(late_count)', 'row') }},
            ' in ', {{ landmark.counted('count(*)', 'week') }}, ' that had matured, from ', cast(min(week_at) as date),
            ' on. Labels there may have changed, and backtests take these rows for punctual.'
        ) as message,
        concat(
            'Map available_at to the time at which each row was loaded.',
            case
                when max(late_hours) is null then ''
                {%- if plan.settings.get('allowance_hours') is none %}
                else concat(' Meanwhile new labels wait ', max(late_hours), ' hours, unless you state watermarks.')
                {%- else %}
                else concat(' Or set landmark_allowance_hours to ', max(late_hours), '.')
                {%- endif %}
            end
        ) as remedy
    from matured
    group by feed
),

stated_watermarks as (
    select
        event_type as feed,
        max(recorded_at) as recorded_at,
        max(complete_through) as complete_through
    from {{ ref('landmark__input_watermarks') }}
    where event_type in (select task_feeds.feed from {{ ref('landmark__task_feeds') }} as task_feeds)
    group by event_type
),

stale_watermarks as (
    select
        'stale_watermark' as kind,
        'warning' as severity,
        stated_watermarks.feed as subject,
        concat(
            'The feed ', stated_watermarks.feed, ' still flows, but its last watermark was recorded on ',
            cast(stated_watermarks.recorded_at as date), ', so no label after ',
            cast(stated_watermarks.complete_through as date), ' matures.'
        ) as message,
        'Add a row to landmark_watermarks with every load, or remove all of its rows for this feed.' as remedy
    from stated_watermarks
    inner join {{ ref('landmark__feed_days') }} as feed_days
        on
            stated_watermarks.feed = feed_days.feed
            and feed_days.event_day > {{ landmark.add_days('stated_watermarks.recorded_at', 8) }}
    group by stated_watermarks.feed, stated_watermarks.recorded_at, stated_watermarks.complete_through
),

-- A gap has its own alert, and a declared one needs none.
explained_days as (
    select
        feed,
        last_day_no as day_no
    from open_gaps
    union all
    select
        feed,
        day_no
    from {{ ref('landmark__due_days') }}
    where cause is not null
),

volume_changes as (
    select
        'volume_change' as kind,
        'warning' as severity,
        volumes.feed as subject,
        concat(
            'The feed ', volumes.feed, ' has ', {{ landmark.counted('volumes.row_count', 'row') }}, ' for ',
            case when volumes.span_days = 7 then 'the week to ' else '' end, volumes.last_day,
            ', where about ', volumes.usual_count, ' are usual.'
        ) as message,
        'Look for rows that were loaded twice or not at all. A real peak or lull needs nothing.' as remedy
    from {{ ref('landmark__feed_volumes') }} as volumes
    where
        volumes.is_unusual
        and not exists (
            select 1
            from explained_days
            where
                explained_days.feed = volumes.feed
                and explained_days.day_no > {{ landmark.day_no('cast(volumes.last_day as timestamp)') }} - 7
        )
    qualify row_number() over (partition by volumes.feed order by volumes.span_days desc) = 1
),

growing_delays as (
    select
        'growing_delay' as kind,
        'warning' as severity,
        feed as subject,
        concat(
            'In the last week, ', late_count, ' of ', arrival_count, ' arrivals in the feed ', feed,
            ' took longer than ', {{ landmark.counted('coalesce(allowance_hours, usual_hours)', 'hour') }},
            case
                when allowance_hours is null then ', so features see them later than they did in training.'
                else ', its allowance, so labels may mature before their outcomes are in.'
            end
        ) as message,
        case
            when allowance_hours is null then 'Speed up the feed, or let retraining follow it.'
            else concat('Speed up the feed, or set landmark_allowance_hours to ', recent_hours, '.')
        end as remedy
    from {{ ref('landmark__feed_delays') }}
    where is_growing
),

conflicting_attributes as (
    select
        'conflicting_attribute' as kind,
        'warning' as severity,
        attribute as subject,
        concat(
            'The attribute ', attribute, ' has different values with identical times for ',
            {{ landmark.counted('count(distinct customer_id)', 'customer') }}, '. The same one is chosen in every build.'
        ) as message,
        'Keep one row for each customer, attribute and time. landmark__attributes marks them is_conflicting.'
            as remedy
    from {{ ref('landmark__attributes') }}
    where is_conflicting
    group by attribute
)

select * from stalled_feeds
union all
select * from late_rows
union all
select * from stale_watermarks
union all
select * from volume_changes
union all
select * from growing_delays
union all
select * from conflicting_attributes
