{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'arrived_by'}) }}

with arrivals as (
    select
        *,
        {{ landmark.micros('available_at') }} - {{ landmark.micros('event_time') }} as delay_us
    from {{ ref('landmark__arrivals') }}
)

-- Feeds are looked at on the hour. Delays are counted in bands, four to each doubling, so that a percentile
-- can be kept running. A watch is three hours of a day, and a visit is one customer's rows of one instant.
select
    feed,
    is_episode,
    {{ landmark.from_micros(landmark.floor_micros(landmark.micros('event_time'), landmark.days())) }} as event_day,
    cast(floor(hour(event_time) / 3) as int) as watch_no,
    {{ landmark.next_hour('available_at') }} as arrived_by,
    case when delay_us = 0 then 0 else cast(ceil(4 * log2(1 + delay_us / 60000000)) as int) end as band,
    count(*) as row_count,
    count(distinct (customer_id, event_time)) as visit_count,  -- noqa: ST08, LT01, LT06
    max(delay_us) as delay_us,
    max(event_time) as newest_at,
    min(available_at) as first_available_at
from arrivals
group by 1, 2, 3, 4, 5, 6
