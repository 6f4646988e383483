with snapshots as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        windows.label_start,
        greatest(windows.label_end, windows.follow_up_end) as outcomes_end,
        case when tasks.per is null then '' else spine.episode_id end as candidate,
        tasks.decided,
        tasks.episode_type,
        tasks.predicts_survival
    from {{ ref('landmark__spine') }} as spine
    inner join {{ ref('landmark__label_windows') }} as windows on spine.task = windows.task and spine.as_of = windows.as_of
    inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
),

-- Only a task that counts orders needs them told apart.
keyed as (
    select
        outcome_events.*,
        case when tasks.per is null then '' else outcome_events.episode_id end as candidate,
        case when tasks.agg = 'orders' then cast(outcome_events.source_no as string) || ':' || outcome_events.order_id end
            as order_key
    from {{ ref('landmark__outcome_events') }} as outcome_events
    inner join {{ ref('landmark__tasks') }} as tasks on outcome_events.task = tasks.task
    where not outcome_events.is_matched_by_line
),

-- The lines of an order are one outcome.
events as (
    select
        task,
        customer_id,
        episode_id,
        candidate,
        event_time,
        known_from,
        known_until,
        is_indeterminate,
        order_key,
        count(*) as event_count,
        count(value) as value_count,
        sum(value) as value
    from keyed
    group by task, customer_id, episode_id, candidate, event_time, known_from, known_until, is_indeterminate, order_key
)

select
    snapshots.task,
    snapshots.customer_id,
    snapshots.episode_id,
    snapshots.as_of,
    events.event_time as outcome_at,
    events.known_from,
    events.known_until,
    events.is_indeterminate,
    events.order_key,
    events.event_count,
    events.value_count,
    events.value
from snapshots
inner join events
    on
        snapshots.task = events.task
        and snapshots.customer_id = events.customer_id
        and snapshots.candidate = events.candidate
        and snapshots.label_start <= events.event_time
        and snapshots.outcomes_end > events.event_time
where
    -- An event that names an episode counts for that one only, and a line is not its own outcome.
    (snapshots.episode_type is null or events.episode_id is null or snapshots.episode_id = events.episode_id)
    and (snapshots.decided != 'event' or events.event_time > snapshots.as_of)

union all

-- A line that was returned before its window opened was neither kept nor returned in it.
select
    snapshots.task,
    snapshots.customer_id,
    snapshots.episode_id,
    snapshots.as_of,
    returns.returned_at as outcome_at,
    returns.known_from,
    returns.known_until,
    returns.is_indeterminate or returns.returned_at < snapshots.label_start as is_indeterminate,
    null as order_key,
    1 as event_count,
    case when returns.value is null then 0 else 1 end as value_count,
    abs(returns.value) as value
from snapshots
inner join {{ ref('landmark__returns') }} as returns
    on
        snapshots.task = returns.task
        and snapshots.customer_id = returns.customer_id
        and snapshots.episode_id = returns.episode_id
        and snapshots.as_of = returns.as_of
        and snapshots.outcomes_end > returns.returned_at

union all

-- An episode that turns out to have ended before its window opened neither stayed nor left in it.
select
    snapshots.task,
    snapshots.customer_id,
    snapshots.episode_id,
    snapshots.as_of,
    departures.ended_at as outcome_at,
    departures.known_from,
    departures.known_until,
    departures.is_retraction or departures.ended_at < snapshots.label_start as is_indeterminate,
    null as order_key,
    1 as event_count,
    0 as value_count,
    null as value
from snapshots
inner join {{ ref('landmark__episode_decisions') }} as decisions
    on
        snapshots.task = decisions.task
        and snapshots.customer_id = decisions.customer_id
        and snapshots.episode_id = decisions.episode_id
        and snapshots.as_of = decisions.as_of
inner join {{ ref('landmark__departures') }} as departures
    on
        decisions.task = departures.task
        and decisions.account_id = departures.customer_id
        and decisions.episode_id = departures.episode_id
        and snapshots.as_of < departures.superseded_at
        and snapshots.outcomes_end > departures.ended_at

union all

-- Survival is censored where a gap begins, for as long as it is open.
select
    snapshots.task,
    snapshots.customer_id,
    snapshots.episode_id,
    snapshots.as_of,
    greatest(silences.silent_from, snapshots.label_start) as outcome_at,
    silences.known_from,
    silences.closed_at as known_until,
    true as is_indeterminate,
    null as order_key,
    0 as event_count,
    0 as value_count,
    null as value
from snapshots
inner join {{ ref('landmark__task_feeds') }} as task_feeds on snapshots.task = task_feeds.task
inner join {{ ref('landmark__silences') }} as silences
    on
        task_feeds.feed = silences.feed
        and snapshots.label_start < silences.silent_until
        and snapshots.outcomes_end > silences.silent_from
where snapshots.predicts_survival
