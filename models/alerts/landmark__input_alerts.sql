-- A silence that has ended stays open for as long as it withholds labels.
with silences as (
    select
        feed,
        silent_from,
        silent_until
    from {{ ref('landmark__silences') }}
    where closed_at = {{ landmark.end_of_time() }}
    union all
    select
        feed,
        silent_from,
        {{ landmark.end_of_time() }} as silent_until
    from {{ ref('landmark__quiet_feeds') }}
),

stalled_feeds as (
    select
        'stalled_feed' as kind,
        feed as subject,
        concat(
            'The feed ', feed, ' has no rows from ', cast(max(silent_from) as date),
            case
                when max(silent_until) = {{ landmark.end_of_time() }} then ' on'
                else concat(' until ', cast(max(silent_until) as date))
            end,
            ', though other feeds do',
            case when count(*) > 1 then concat(' (the last of ', count(*), ' such silences)') else '' end,
            '. Any label that needs those days is withheld.'
        ) as message,
        concat(
            'Load the missing rows. If nothing happened on those days, say so in landmark_watermarks, ',
            'and from then on add a row for this feed with every load.'
        ) as remedy
    from silences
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

-- Rows that a silence explains have that alert.
volume_changes as (
    select
        'volume_change' as kind,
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
            from silences
            where
                silences.feed = volumes.feed
                and silences.silent_until > {{ landmark.add_days('cast(volumes.last_day as timestamp)', -7) }}
        )
    qualify row_number() over (partition by volumes.feed order by volumes.span_days desc) = 1
),

growing_delays as (
    select
        'growing_delay' as kind,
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
select * from stale_watermarks
union all
select * from volume_changes
union all
select * from growing_delays
union all
select * from conflicting_attributes
