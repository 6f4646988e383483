{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'as_of'}) }}
-- depends_on: {{ ref('landmark__spine_size') }}
with tasks as (
    select * from {{ ref('landmark__tasks') }}
),

calendar as (
    select * from {{ ref('landmark__calendar') }}
),

memberships as (
    select * from {{ ref('landmark__memberships') }}
),

episodes as (
    select * from {{ ref('landmark__episode_decisions') }}
),

decisions as (
    select
        task,
        customer_id,
        episode_id,
        as_of
    from {{ ref('landmark__lines') }}

    union all

    select
        task,
        customer_id,
        episode_id,
        as_of
    from episodes
    where task in (select tasks.task from tasks where tasks.decided = 'episode')
),

entrants as (
    select
        calendar.task,
        memberships.customer_id,
        'none' as episode_id,
        calendar.as_of,
        calendar.is_on_grid,
        calendar.is_current
    from calendar
    inner join memberships
        on
            calendar.task = memberships.task
            and calendar.as_of >= memberships.met_from
            and calendar.as_of < memberships.met_until
    where memberships.purpose = 'entry'

    union all

    select
        calendar.task,
        episodes.customer_id,
        episodes.episode_id,
        calendar.as_of,
        calendar.is_on_grid,
        calendar.is_current
    from calendar
    inner join episodes on calendar.task = episodes.task and calendar.as_of = episodes.as_of

    union all

    -- A line or an application is worth scoring while its outcome is still open.
    select
        decisions.task,
        decisions.customer_id,
        decisions.episode_id,
        decisions.as_of,
        true as is_on_grid,
        {{ landmark.label_end('decisions.as_of') }} > clock.now_at as is_current
    from decisions
    inner join tasks on decisions.task = tasks.task
    cross join {{ ref('landmark__clock') }} as clock
    where decisions.as_of <= clock.now_at and decisions.as_of >= coalesce(tasks.starts_at, decisions.as_of)
),

required as (
    select
        task,
        count(distinct case when purpose = 'population' then rule end) as population_rules,
        count(distinct case when purpose = 'targeting' then rule end) as targeting_rules
    from {{ ref('landmark__population_rules') }}
    where is_wanted
    group by task
),

-- A rule that is wanted counts for a row, and one that is not counts against it.
met as (
    select
        entrants.task,
        entrants.customer_id,
        entrants.episode_id,
        entrants.as_of,
        sum(case when memberships.purpose != 'population' then 0 when memberships.is_wanted then 1 else -1 end)
            as population_rules,
        sum(case when memberships.purpose != 'targeting' then 0 when memberships.is_wanted then 1 else -1 end)
            as targeting_rules
    from entrants
    inner join memberships
        on
            entrants.task = memberships.task
            and entrants.customer_id = memberships.customer_id
            and entrants.as_of >= memberships.met_from
            and entrants.as_of < memberships.met_until
    where memberships.purpose != 'entry'
    group by entrants.task, entrants.customer_id, entrants.episode_id, entrants.as_of
)

-- In a task with `per`, a customer has a row for each of their candidates.
select
    entrants.task,
    entrants.customer_id,
    coalesce(candidates.episode_id, entrants.episode_id) as episode_id,
    entrants.as_of,
    coalesce(met.targeting_rules, 0) = coalesce(required.targeting_rules, 0) as eligible,
    tasks.eligibility_version,
    entrants.is_on_grid,
    entrants.is_current
from entrants
inner join tasks on entrants.task = tasks.task
left join required on entrants.task = required.task
left join met
    on
        entrants.task = met.task
        and entrants.customer_id = met.customer_id
        and entrants.episode_id = met.episode_id
        and entrants.as_of = met.as_of
left join {{ ref('landmark__candidates') }} as candidates
    on entrants.task = candidates.task and entrants.customer_id = candidates.customer_id and entrants.as_of = candidates.as_of
where
    coalesce(met.population_rules, 0) = coalesce(required.population_rules, 0)
    and (tasks.per is null or candidates.task is not null)
