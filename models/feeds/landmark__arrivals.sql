{{ config(materialized='landmark_view') }}

-- Each event type is a feed, and so is each episode type, with its starts and ends. A correction is no news.
-- An end that was announced arrived with its notice, and shows nothing of the feed when it comes due.
select
    event_type as feed,
    false as is_episode,
    customer_id,
    event_time,
    available_at
from {{ ref('landmark__events') }}
where is_first_version and known_from = available_at and source_no != 0

union all

select
    episode_type as feed,
    true as is_episode,
    customer_id,
    least(started_at, available_at) as event_time,
    available_at
from {{ ref('landmark__input_episodes') }}

union all

select
    episode_type as feed,
    true as is_episode,
    customer_id,
    least(ended_at, known_from) as event_time,
    known_from as available_at
from {{ ref('landmark__ends') }}
qualify row_number() over (partition by customer_id, episode_id, started_at order by known_from) = 1
