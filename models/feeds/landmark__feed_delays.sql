with clock as (
    select * from {{ ref('landmark__clock') }}
),

-- Rows that happened and arrived together, such as the lines of an order, are one arrival.
arrivals as (
    select
        arrivals.feed,
        arrivals.available_at > {{ landmark.add_days('clock.now_at', -7) }} as is_recent,
        ceil(24 * {{ landmark.days_between('arrivals.event_time', 'arrivals.available_at') }}) as delay_hours
    from {{ ref('landmark__arrivals') }} as arrivals
    inner join clock on arrivals.available_at > {{ landmark.add_days('clock.now_at', -63) }}
    group by arrivals.feed, arrivals.event_time, arrivals.available_at, clock.now_at
),

delay_counts as (
    select
        feed,
        is_recent,
        delay_hours,
        count(*) as arrival_count,
        sum(count(*)) over (partition by feed, is_recent order by delay_hours)
        >= 0.99 * sum(count(*)) over (partition by feed, is_recent) as is_enough
    from arrivals
    group by feed, is_recent, delay_hours
),

percentiles as (
    select
        feed,
        min(delay_hours) filter (where not is_recent) as usual_hours,
        min(delay_hours) filter (where is_recent) as recent_hours
    from delay_counts
    where is_enough
    group by feed
),

-- Only a feed that a label reads, and that states no watermarks, has an allowance.
allowances as (
    select
        watermarks.feed,
        watermarks.allowance_hours
    from {{ ref('landmark__watermarks') }} as watermarks
    inner join clock on watermarks.recorded_at <= {{ landmark.add_days('clock.now_at', -7) }}
    qualify row_number() over (partition by watermarks.feed order by watermarks.recorded_at desc) = 1
),

counted as (
    select
        percentiles.feed,
        percentiles.usual_hours,
        percentiles.recent_hours,
        allowances.allowance_hours,
        coalesce(sum(delay_counts.arrival_count), 0) as arrival_count,
        coalesce(sum(delay_counts.arrival_count) filter (
            where delay_counts.delay_hours > coalesce(allowances.allowance_hours, percentiles.usual_hours) + 1
        ), 0) as late_count
    from percentiles
    left join allowances on percentiles.feed = allowances.feed
    left join delay_counts on percentiles.feed = delay_counts.feed and delay_counts.is_recent
    group by percentiles.feed, percentiles.usual_hours, percentiles.recent_hours, allowances.allowance_hours
),

newest_arrival as (
    select max(newest_arrival_at) as arrived_at
    from {{ ref('landmark__input_summary') }}
    where input = 'events'
),

-- One arrival in a hundred is late by definition. Five in a hundred, beyond chance, is growth.
delays as (
    select
        counted.feed,
        cast(counted.usual_hours as bigint) as usual_hours,
        cast(counted.recent_hours as bigint) as recent_hours,
        cast(ceil(counted.allowance_hours) as bigint) as allowance_hours,
        cast(counted.arrival_count as bigint) as arrival_count,
        cast(counted.late_count as bigint) as late_count,
        counted.late_count > greatest(
            0.05 * counted.arrival_count, 4 + 0.01 * counted.arrival_count + 5 * sqrt(0.01 * counted.arrival_count)
        ) as is_growing,
        date_trunc('day', {{ landmark.add_days(
            'newest_arrival.arrived_at', '(-1 - coalesce(greatest(counted.usual_hours, counted.recent_hours), 0) / 24.0)'
        ) }}) as last_complete_day
    from counted
    cross join newest_arrival
)

select * from delays
