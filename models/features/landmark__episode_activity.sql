{#- Where no task needs this, the plan is empty and so is the table. #}
{% set plan = landmark.feature_plan().get('episode_activity') or {
    'period': {'step_us': 1}, 'grain_us': 1, 'min_peers': 1, 'totals': [{'name': 'active_days', 'streams': [1], 'stat': 'count'}],
} %}
{% set grain_us, block_us, min_peers = plan.grain_us, landmark.days(32), plan.min_peers %}
{% set event_us = landmark.micros('events.event_time') %}

-- An entity is one episode of one customer. Tasks about the same episodes share it.
with decisions as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        episodes.available_at,
        md5(spine.customer_id) || md5(accounts.account_id) || spine.episode_id as entity_id,
        cast(date_trunc('month', episodes.started_at) as date) as started_month,
        {{ landmark.typed_feature('episodes', plan.peer_field) if plan.peer_field else 'cast(null as string)' }} as peer_field,
        {{ landmark.micros('episodes.started_at') }} as started_us,
        {{ landmark.micros('spine.as_of') }} as as_of_us
    from {{ ref('landmark__spine') }} as spine
    inner join {{ ref('landmark__episode_decisions') }} as accounts
        on
            spine.task = accounts.task
            and spine.customer_id = accounts.customer_id
            and spine.episode_id = accounts.episode_id
            and spine.as_of = accounts.as_of
    inner join {{ ref('landmark__input_episodes') }} as episodes
        on accounts.account_id = episodes.customer_id and accounts.episode_id = episodes.episode_id
    where spine.task in ({{ landmark.literals(plan.tasks) }})
),

snapshots as (
    select distinct
        entity_id,
        as_of_us
    from decisions
),

lives as (
    select
        entity_id,
        customer_id,
        episode_id,
        started_us,
        {{ landmark.floor_micros('started_us', block_us) }} as first_block_us,
        max(as_of_us) as last_us
    from decisions
    group by entity_id, customer_id, episode_id, started_us
),

-- A life is cut into blocks of time, so that an event meets only the episodes of its own block.
blocks as (
    select
        *,
        {{ landmark.count_up_to('floor((last_us - first_block_us) / ' ~ block_us ~ ')') }} as block_no
    from lives
),

-- An episode claims the events that name it, and those that name none.
claims as (
    select
        blocks.entity_id,
        blocks.customer_id,
        blocks.started_us,
        blocks.last_us,
        case when kinds.is_named then blocks.episode_id else '' end as named_id,
        blocks.first_block_us + blocks.block_no * {{ block_us }} as block_us
    from blocks
    cross join (values (true), (false)) as kinds (is_named)
),

starts as (
    select distinct
        customer_id,
        {{ landmark.floor_micros('started_us', grain_us) }} as grain_us
    from lives
),

streams as (
    {{ landmark.inline_rows({'event_type': 'string', 'stream_no': 'int'}, plan.streams) }}
),

own_events as (
    select
        events.customer_id,
        streams.stream_no,
        coalesce(events.episode_id, '') as named_id,
        {{ landmark.floor_micros(event_us, grain_us) }} as grain_us,
        {{ event_us }} as event_us,
        {{ landmark.micros('events.known_from') }} as known_us,
        {{ landmark.enters_us('events.event_time', 'events.known_from') }} as enters_us,
        {{ landmark.leaves_us('events.known_until') }} as leaves_us
    from {{ ref('landmark__events') }} as events
    inner join streams on events.event_type = streams.event_type
    where events.customer_id in (select lives.customer_id from lives)
),

-- A type's events of one day (or hour) look the same from every snapshot, so an episode takes them as one bundle.
-- Only where an episode starts in that day does each instant stay apart.
bundles as (
    select
        own_events.customer_id,
        own_events.named_id,
        own_events.stream_no,
        {{ landmark.floor_micros('own_events.grain_us', block_us) }} as block_us,
        count(*) as event_count,
        max(own_events.event_us) as event_us,
        max(own_events.known_us) as known_us,
        max(own_events.enters_us) as enters_us,
        max(own_events.leaves_us) as leaves_us
    from own_events
    left join starts on own_events.customer_id = starts.customer_id and own_events.grain_us = starts.grain_us
    where own_events.enters_us < own_events.leaves_us
    group by
        own_events.customer_id,
        own_events.named_id,
        own_events.stream_no,
        own_events.grain_us,
        case when starts.grain_us is not null then own_events.event_us end,
        {{ landmark.floor_micros('own_events.enters_us', grain_us) }},
        {{ landmark.floor_micros('own_events.leaves_us', grain_us) }}
),

claimed as (
    select
        claims.entity_id,
        bundles.*
    from bundles
    inner join claims
        on
            bundles.customer_id = claims.customer_id
            and bundles.named_id = claims.named_id
            and bundles.block_us = claims.block_us
            and bundles.event_us >= claims.started_us
            and bundles.enters_us < claims.last_us
),

-- Stream 1 is active days. Each later one is the events of a type.
facts as (
    select
        claimed.entity_id,
        case when units.is_day then 1 else claimed.stream_no end as stream_no,
        case when units.is_day then {{ landmark.floor_micros('claimed.event_us', landmark.days()) }} end as distinct_key,
        case when not units.is_day then claimed.event_count end as amount,
        claimed.event_us,
        claimed.known_us,
        claimed.enters_us,
        claimed.leaves_us
    from claimed
    cross join (values (true), (false)) as units (is_day)
),

totals as (
    {{ landmark.ledger('facts', 'snapshots', plan.totals, plan.period) }}
),

-- Peers are a task's rows at one snapshot that began in the same month and share the field's value.
-- The values that are too rare for that are pooled, with the rows that have none.
grouped as (
    select
        *,
        md5(cast(started_month as string) || coalesce(case
            when count(*) over (partition by task, as_of, started_month, peer_field) >= {{ min_peers }} then peer_field
        end, '')) as peer_group
    from decisions
),

{%- set peers = 'task, as_of, peer_group' %}

measured as (
    select
        grouped.task,
        grouped.customer_id,
        grouped.episode_id,
        grouped.as_of,
        grouped.peer_group,
        {%- for total in plan.totals %}
        totals.{{ total.name }},
        {%- endfor %}
        ceil(cast(grouped.as_of_us - grouped.started_us as double) / {{ landmark.days() }}) as age_days,
        count(*) over (partition by {{ peers }}) as peer_count,
        max(greatest({{ landmark.from_micros('totals.known_us') }}, grouped.available_at))
            over (partition by {{ peers }}) as known_at
    from grouped
    inner join totals on grouped.entity_id = totals.entity_id and grouped.as_of_us = totals.as_of_us
)

select
    task,
    customer_id,
    episode_id,
    as_of,
    peer_group,
    peer_count,
    {%- for name, formula in plan.get('measures', {}).items() %}
    {{ formula }} as {{ name }},
    {%- endfor %}
    {%- for name, formula in plan.get('standings', {}).items() %}
    case when peer_count >= {{ min_peers }} then {{ landmark.standing(formula, peers, 'peer_count') }} end as {{ name }},
    {%- endfor %}
    known_at
from measured
