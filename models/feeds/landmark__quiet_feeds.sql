-- landmark__silences knows a silence once it has ended. This finds those that go on, in any feed.
with feed_days as (
    select
        feed_days.feed,
        feed_days.event_day,
        sum(feed_days.row_count) as row_count
    from {{ ref('landmark__feed_days') }} as feed_days
    inner join {{ ref('landmark__clock') }} as clock
        on feed_days.event_day > {{ landmark.add_days('clock.now_at', -364) }}
    group by feed_days.feed, feed_days.event_day
),

days as (
    select
        event_day,
        sum(row_count) as row_count
    from feed_days
    group by event_day
),

feeds as (
    select
        feed,
        min(event_day) as first_day,
        max(event_day) as last_day
    from feed_days
    where feed not in ({{ landmark.literals(landmark.plan().occasional_feeds) }})
    group by feed
),

-- A feed with no arrival in nine weeks is taken as retired, unless a label reads it.
calendar as (
    select
        feeds.feed,
        feeds.last_day,
        days.event_day,
        coalesce(feed_days.row_count, 0) as own_rows,
        days.row_count - coalesce(feed_days.row_count, 0) as other_rows
    from feeds
    left join {{ ref('landmark__feed_delays') }} as delays on feeds.feed = delays.feed
    inner join days
        on days.event_day between feeds.first_day and greatest(feeds.last_day, coalesce(delays.last_complete_day, days.event_day))
    left join feed_days on feeds.feed = feed_days.feed and days.event_day = feed_days.event_day
    where
        delays.feed is not null
        or feeds.feed in (select task_feeds.feed from {{ ref('landmark__task_feeds') }} as task_feeds)
),

-- A day on which the other feeds were quiet too was a holiday, and is left out.
open_days as (
    select
        *,
        max(case when own_rows > 0 then event_day end) over (partition by feed order by event_day) as quiet_after
    from calendar
    qualify own_rows > 0 or 3 * other_rows >= avg(other_rows) over (partition by feed)
),

pauses as (
    select
        feed,
        quiet_after = last_day as is_ongoing,
        quiet_after,
        max(own_rows) as own_rows,
        count(*) - 1 as quiet_days,
        row_number() over (partition by feed, quiet_after = last_day order by count(*) desc) as length_rank
    from open_days
    group by feed, last_day, quiet_after
),

-- The second longest pause is the yardstick, since the longest may have been an outage itself.
habits as (
    select
        feed,
        count(*) as active_days,
        (sum(quiet_days) + 0.5) / (sum(quiet_days) + count(*) + 1) as quiet_share,
        max(quiet_days) filter (where length_rank = 2) as long_pause_days,
        min(own_rows) as fewest_rows
    from pauses
    where not is_ongoing
    group by feed
),

-- Abnormal: twice that yardstick, and under one chance in 100,000 unless the feed is busy every day.
quiet_feeds as (
    select
        pauses.feed,
        {{ landmark.add_days('pauses.quiet_after', 1) }} as silent_from
    from pauses
    inner join habits on pauses.feed = habits.feed
    where
        pauses.is_ongoing
        and habits.active_days >= 14
        and pauses.quiet_days > 2 * habits.long_pause_days
        and (
            power(habits.quiet_share, pauses.quiet_days) < 0.00001
            or (habits.long_pause_days = 0 and habits.fewest_rows >= 10)
        )
        and not exists (
            select 1
            from {{ ref('landmark__input_watermarks') }} as stated
            where
                stated.event_type = pauses.feed
                and stated.complete_through > {{ landmark.add_days('pauses.quiet_after', 'pauses.quiet_days') }}
        )
)

select * from quiet_feeds
