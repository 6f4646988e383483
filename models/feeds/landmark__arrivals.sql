{{ config(materialized='landmark_view') }}

-- Each event type is a feed, and so is each episode type, with its starts and ends. A correction is no news.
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
    ended_at as event_time,
    greatest(known_from, ended_at) as available_at
from {{ ref('landmark__ends') }}
where
    ended_at < known_until
    and ended_at <= (select clock.now_at from {{ ref('landmark__clock') }} as clock)
qualify row_number() over (partition by customer_id, episode_id, started_at order by known_from) = 1
