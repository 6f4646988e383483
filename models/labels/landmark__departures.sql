-- An end that was announced is an outcome only once it has come.
with ends as (
    select
        tasks.task,
        tasks.grace_days,
        stated.customer_id,
        stated.episode_id,
        stated.episode_type,
        stated.started_at,
        stated.ended_at,
        stated.is_retraction,
        greatest(stated.known_from, stated.ended_at) as known_from,
        stated.known_until,
        stated.superseded_at
    from {{ ref('landmark__ends') }} as stated
    inner join {{ ref('landmark__tasks') }} as tasks on stated.episode_type = tasks.episode_type
    where tasks.ends_episode and stated.ended_at < stated.known_until
),

starts as (
    select
        customer_id,
        episode_id,
        episode_type,
        started_at,
        min(available_at) as known_from
    from {{ ref('landmark__input_ends') }}
    where not is_retraction
    group by customer_id, episode_id, episode_type, started_at
),

-- A renewal or a change of plan: a later episode starts within the days of grace, before or after the end.
handovers as (
    select
        ends.task,
        ends.customer_id,
        ends.episode_id,
        ends.superseded_at,
        starts.episode_id as next_id,
        starts.started_at as next_started_at,
        greatest(ends.known_from, starts.known_from) as known_from
    from ends
    inner join starts
        on ends.customer_id = starts.customer_id and ends.episode_type = starts.episode_type and ends.started_at < starts.started_at
    where
        not ends.is_retraction
        and cast(starts.started_at as date) between cast(ends.ended_at as date) - ends.grace_days
        and cast(ends.ended_at as date) + ends.grace_days
),

continued as (
    select
        task,
        customer_id,
        episode_id,
        superseded_at,
        min(known_from) as known_from
    from handovers
    group by task, customer_id, episode_id, superseded_at
),

successors as (
    select
        task,
        customer_id,
        next_id as episode_id,
        next_started_at as started_at,
        min(known_from) as known_from
    from handovers
    group by task, customer_id, next_id, next_started_at
),

judged as (
    select
        ends.*,
        continued.known_from as continued_from,
        successors.known_from as is_successor_from
    from ends
    left join continued
        on
            ends.task = continued.task
            and ends.customer_id = continued.customer_id
            and ends.episode_id = continued.episode_id
            and ends.superseded_at = continued.superseded_at
    left join successors
        on
            ends.task = successors.task
            and ends.customer_id = successors.customer_id
            and ends.episode_id = successors.episode_id
            and ends.started_at = successors.started_at
),

departures as (
    select
        task,
        customer_id,
        episode_id,
        superseded_at,
        ended_at,
        is_retraction,
        known_from,
        least(known_until, continued_from) as known_until
    from judged

    union all

    -- An episode that was continued ends when one of those that came after it ends for good.
    select
        earlier.task,
        earlier.customer_id,
        earlier.episode_id,
        earlier.superseded_at,
        later.ended_at,
        later.is_retraction,
        greatest(earlier.continued_from, later.is_successor_from, later.known_from) as known_from,
        least(earlier.known_until, later.known_until, later.continued_from) as known_until
    from judged as earlier
    inner join judged as later
        on earlier.task = later.task and earlier.customer_id = later.customer_id and earlier.started_at < later.started_at
    where
        earlier.continued_from is not null
        and later.is_successor_from is not null
        and later.known_from < coalesce(later.continued_from, {{ landmark.end_of_time() }})
        and cast(later.started_at as date) >= cast(earlier.ended_at as date) - earlier.grace_days
)

select departures.*
from departures
inner join {{ ref('landmark__clock') }} as clock on departures.known_from <= clock.now_at
where departures.known_from < departures.known_until
