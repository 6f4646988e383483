select
    feed,
    is_episode,
    event_day,
    cast(sum(row_count) as bigint) as row_count,
    min(first_available_at) as first_available_at
from {{ ref('landmark__arrival_hours') }}
group by feed, is_episode, event_day
