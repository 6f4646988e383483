{#- Where no task has `per`, the plan is empty and so is the table. #}
{% set plan = landmark.feature_plan().get('pairs') or {
    'period': {'step_us': 1}, 'totals': [{'name': 'days_all', 'streams': [1], 'stat': 'count'}], 'formulas': {},
} %}
{% set customer_entity, pair_entity = 'md5(md5(task) || customer_id)', 'md5(md5(md5(task) || customer_id) || episode_id)' %}

-- A pair that the customer never took has no history to look up.
with candidates as (
    select
        *,
        {{ customer_entity }} as customer_entity,
        case when weight is not null then {{ pair_entity }} end as pair_entity,
        {{ landmark.micros('as_of') }} as as_of_us
    from {{ ref('landmark__candidates') }}
),

snapshots as (
    select
        pair_entity as entity_id,
        as_of_us
    from candidates
    where pair_entity is not null

    union all

    select distinct
        customer_entity as entity_id,
        as_of_us
    from candidates
),

-- Each event is a fact of its pair and of its customer. Those of one day count once.
all_facts as (
    select
        case when levels.is_pair then {{ pair_entity }} else {{ customer_entity }} end as entity_id,
        1 as stream_no,
        {{ landmark.day_no('picks.event_time') }} as distinct_key,
        cast(null as decimal(18, 4)) as amount,
        {{ landmark.micros('picks.event_time') }} as event_us,
        {{ landmark.micros('picks.known_from') }} as known_us,
        {{ landmark.enters_us('picks.event_time', 'picks.known_from') }} as enters_us,
        {{ landmark.leaves_us('picks.known_until') }} as leaves_us
    from {{ ref('landmark__picks') }} as picks
    cross join (values (true), (false)) as levels (is_pair)
),

facts as (
    select * from all_facts
    where entity_id in (select snapshots.entity_id from snapshots)
),

history as (
    {{ landmark.ledger('facts', 'snapshots', plan.totals, plan.period) }}
)

select
    candidates.task,
    candidates.customer_id,
    candidates.episode_id,
    candidates.as_of,
    {%- for name, formula in plan.formulas.items() %}
    cast({{ formula }} as double) as {{ name }},
    {%- endfor %}
    greatest({{ landmark.from_micros('customer.known_us') }}, popularity.known_at) as known_at
from candidates
left join history as pair on candidates.pair_entity = pair.entity_id and candidates.as_of_us = pair.as_of_us
left join history as customer on candidates.customer_entity = customer.entity_id and candidates.as_of_us = customer.as_of_us
left join {{ ref('landmark__popularity') }} as popularity
    on candidates.task = popularity.task and candidates.as_of = popularity.as_of and candidates.episode_id = popularity.episode_id
left join {{ ref('landmark__peer_shares') }} as peers
    on
        candidates.task = peers.task
        and candidates.customer_id = peers.customer_id
        and candidates.episode_id = peers.episode_id
        and candidates.as_of = peers.as_of
