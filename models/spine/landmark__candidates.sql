{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'as_of', 'batched_by': 'as_of'}) }}
-- The materialization reads the plan to size the batches.
-- depends_on: {{ ref('landmark__plan') }}
{% set is_in_hand = landmark.in_batch('as_of') ~ ' and ' ~ landmark.is_pending('as_of') %}

with tasks as (
    select * from {{ ref('landmark__tasks') }}
    where per is not null
),

holdings as (
    select * from {{ ref('landmark__holdings') }}
    where {{ is_in_hand }}
),

popularity as (
    select * from {{ ref('landmark__popularity') }}
    where {{ is_in_hand }}
),

members as (
    select
        calendar.task,
        calendar.as_of,
        memberships.customer_id
    from {{ ref('landmark__calendar') }} as calendar
    inner join {{ ref('landmark__memberships') }} as memberships
        on
            calendar.task = memberships.task
            and calendar.as_of >= memberships.met_from
            and calendar.as_of < memberships.met_until
    where memberships.purpose = 'entry' and calendar.task in (select tasks.task from tasks) and {{ is_in_hand }}
),

-- What is offered to everybody. Where a customer's own do not count, the list is longer, as they may have much of it.
common as (
    select
        popularity.task,
        popularity.as_of,
        popularity.episode_id,
        3 * popularity.popular_place as turn
    from popularity
    inner join tasks on popularity.task = tasks.task
    where
        popularity.customers_364d > 0
        and popularity.popular_place <= tasks.candidate_count * case when tasks.is_only_new then 3 else 1 end

    union all

    select distinct
        popularity.task,
        popularity.as_of,
        popularity.episode_id,
        0 as turn
    from popularity
    inner join {{ ref('landmark__campaigns') }} as campaigns
        on popularity.task = campaigns.task and popularity.episode_id = campaigns.aim_at
),

-- The sources take turns: three of the customer's own for each popular one and each related one.
-- What a campaign aims at, or has drawn a customer with, has turn 0. It is kept beside the list, and displaces nothing.
offers as (
    select
        task,
        as_of,
        customer_id,
        episode_id,
        row_number() over (partition by task, as_of, customer_id order by weight desc, episode_id asc) as turn,
        weight,
        recent_weight,
        cast(null as double) as affinity,
        cast(null as bigint) as related_place
    from holdings

    union all

    select
        task,
        as_of,
        customer_id,
        episode_id,
        3 * related_place as turn,
        null as weight,
        null as recent_weight,
        affinity,
        related_place
    from {{ ref('landmark__affinities') }}
    where {{ is_in_hand }}

    union all

    select
        members.task,
        members.as_of,
        members.customer_id,
        common.episode_id,
        common.turn,
        null as weight,
        null as recent_weight,
        null as affinity,
        null as related_place
    from members
    inner join common on members.task = common.task and members.as_of = common.as_of

    union all

    select
        assigned.task,
        assigned.as_of,
        assigned.customer_id,
        assigned.episode_id,
        0 as turn,
        null as weight,
        null as recent_weight,
        null as affinity,
        null as related_place
    from {{ ref('landmark__assigned_candidates') }} as assigned
    inner join popularity
        on assigned.task = popularity.task and assigned.as_of = popularity.as_of and assigned.episode_id = popularity.episode_id
),

pairs as (
    select
        task,
        as_of,
        customer_id,
        episode_id,
        min(nullif(turn, 0)) as turn,
        min(turn) = 0 as is_kept,
        max(weight) as weight,
        max(recent_weight) as recent_weight,
        max(affinity) as affinity,
        max(related_place) as related_place
    from offers
    group by task, as_of, customer_id, episode_id
)

select
    pairs.task,
    pairs.customer_id,
    pairs.episode_id,
    pairs.as_of,
    pairs.weight,
    pairs.recent_weight,
    pairs.affinity,
    pairs.related_place
from pairs
inner join members on pairs.task = members.task and pairs.as_of = members.as_of and pairs.customer_id = members.customer_id
inner join tasks on pairs.task = tasks.task
where not tasks.is_only_new or pairs.weight is null
qualify
    row_number() over (partition by pairs.task, pairs.as_of, pairs.customer_id order by pairs.turn nulls last, pairs.episode_id)
    <= tasks.candidate_count
    or pairs.is_kept
