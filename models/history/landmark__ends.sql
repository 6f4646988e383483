with statements as (
    select
        *,
        lead(stated_at, 1, {{ landmark.end_of_time() }}) over same_episode as superseded_at,
        lead(started_at) over same_episode as next_started_at,
        lead(is_retraction) over same_episode as is_next_retraction
    from {{ ref('landmark__input_ends') }}
    window same_episode as (partition by customer_id, episode_id order by stated_at)
),

-- The next row moves or withdraws an end, unless it starts the episode anew after it, or only deletes what has ended.
ends as (
    select
        customer_id,
        episode_id,
        episode_type,
        started_at,
        ended_at,
        is_retraction,
        -- A term of whole months is often written with its last day, as 1 to 31 March.
        not is_retraction and ended_at = date_trunc('day', ended_at) and ended_at > started_at
        and day({{ landmark.add_days('ended_at', 1) }}) = day(started_at) as is_last_day_of_term,
        end_available_at as known_from,
        case
            when next_started_at >= ended_at and next_started_at > started_at then {{ landmark.end_of_time() }}
            when is_next_retraction and ended_at < superseded_at then {{ landmark.end_of_time() }}
            else superseded_at
        end as known_until,
        superseded_at
    from statements
    where ended_at is not null
)

select ends.*
from ends
inner join {{ ref('landmark__clock') }} as clock on ends.known_from <= clock.now_at
where ends.known_from < ends.known_until
