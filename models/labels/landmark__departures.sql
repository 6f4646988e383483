-- An end that was announced is an outcome only once it has come, and that of a term once its renewal is overdue.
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
        case when stated.is_last_day_of_term then {{ landmark.add_days('stated.ended_at', '(1 + tasks.grace_days)') }} end
            as overdue_from,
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

-- An account's own episodes can continue each other, and so can those of one that it is merged with.
merged_ids as (
    select
        visitor_id,
        customer_id,
        min(known_from) as known_from
    from {{ ref('landmark__links') }}
    where visitor_id != customer_id and visitor_id in (select starts.customer_id from starts)
    group by visitor_id, customer_id
),

kin as (
    select distinct
        customer_id,
        customer_id as other_id,
        {{ landmark.start_of_time() }} as known_from
    from starts
    union all
    select
        customer_id,
        visitor_id as other_id,
        known_from
    from merged_ids
    union all
    select
        visitor_id as customer_id,
        customer_id as other_id,
        known_from
    from merged_ids
),

-- A renewal or a change of plan: a later episode starts within the days of grace, before or after the end.
handovers as (
    select
        ends.task,
        ends.customer_id,
        ends.episode_id,
        ends.superseded_at,
        starts.customer_id as next_customer_id,
        starts.episode_id as next_id,
        starts.started_at as next_started_at,
        greatest(ends.known_from, starts.known_from, kin.known_from) as known_from
    from ends
    inner join kin on ends.customer_id = kin.customer_id
    inner join starts
        on kin.other_id = starts.customer_id and ends.episode_type = starts.episode_type and ends.started_at < starts.started_at
    where
        not ends.is_retraction
        and abs({{ landmark.day_no('starts.started_at') }} - {{ landmark.day_no('ends.ended_at') }}) <= ends.grace_days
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
        next_customer_id as customer_id,
        next_id as episode_id,
        next_started_at as started_at,
        min(known_from) as known_from
    from handovers
    group by task, next_customer_id, next_id, next_started_at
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
        greatest(known_from, overdue_from) as known_from,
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
        greatest(earlier.continued_from, kin.known_from, later.is_successor_from, later.known_from, later.overdue_from)
            as known_from,
        least(earlier.known_until, later.known_until, later.continued_from) as known_until
    from judged as earlier
    inner join kin on earlier.customer_id = kin.customer_id
    inner join judged as later
        on earlier.task = later.task and kin.other_id = later.customer_id and earlier.started_at < later.started_at
    where
        earlier.continued_from is not null
        and later.is_successor_from is not null
        and later.known_from < coalesce(later.continued_from, {{ landmark.end_of_time() }})
        and {{ landmark.day_no('later.started_at') }} >= {{ landmark.day_no('earlier.ended_at') }} - earlier.grace_days
)

select departures.*
from departures
inner join {{ ref('landmark__clock') }} as clock on departures.known_from <= clock.now_at
where departures.known_from < departures.known_until
