select
    feed,
    is_episode,
    {{ landmark.from_micros(landmark.floor_micros(landmark.micros('event_time'), landmark.days())) }} as event_day,
    count(*) as row_count,
    min(available_at) as first_available_at
from {{ ref('landmark__arrivals') }}
group by 1, 2, 3
