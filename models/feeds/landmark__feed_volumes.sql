with aged_days as (
    select
        feed_days.feed,
        cast(delays.last_complete_day as date) as last_day,
        feed_days.row_count,
        round({{ landmark.days_between('feed_days.event_day', 'delays.last_complete_day') }}) as days_back
    from {{ ref('landmark__feed_days') }} as feed_days
    inner join {{ ref('landmark__feed_delays') }} as delays on feed_days.feed = delays.feed
    where feed_days.feed not in ({{ landmark.literals(landmark.plan().occasional_feeds) }})
),

-- A week is compared with earlier weeks, and a day with the same weekday in them.
weeks as (
    select
        aged_days.feed,
        aged_days.last_day,
        spans.span_days,
        floor(aged_days.days_back / 7) as weeks_back,
        sum(aged_days.row_count) as row_count
    from aged_days
    inner join (values (1), (7)) as spans (span_days) on aged_days.days_back % 7 < spans.span_days
    where aged_days.days_back >= 0 and aged_days.days_back < 16 * 7
    group by aged_days.feed, aged_days.last_day, spans.span_days, floor(aged_days.days_back / 7)
),

-- The square root of a count that varies by chance alone has a spread of one half, whatever its size.
-- The newest weeks are no part of what is usual, so that a change does not hide itself.
compared as (
    select
        feed,
        last_day,
        span_days,
        coalesce(max(row_count) filter (where weeks_back = 0), 0) as row_count,
        avg(sqrt(row_count)) filter (where weeks_back >= 4) as usual_root,
        greatest(stddev_samp(sqrt(row_count)) filter (where weeks_back >= 4), 0.5) as spread
    from weeks
    group by feed, last_day, span_days
    having count(*) filter (where weeks_back >= 4) >= 8
),

volumes as (
    select
        feed,
        span_days,
        last_day,
        cast(row_count as bigint) as row_count,
        cast(round(power(usual_root, 2)) as bigint) as usual_count,
        row_count / power(usual_root, 2) not between 0.6 and 1.7
        and abs(sqrt(row_count) - usual_root) > 5 * spread as is_unusual
    from compared
)

select * from volumes
