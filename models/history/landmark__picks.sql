select
    task,
    customer_id,
    episode_id,
    event_time,
    known_from,
    known_until
from {{ ref('landmark__selected_events') }}
where is_ranked and episode_id is not null and known_from < known_until
