{% set columns =
    'campaign_id, task, customer_id, episode_id, as_of, arm, score, uplift, ranked_by, model_id, round_at, assigned_at' %}

with this_run as (
    select * from {{ ref('landmark__this_run') }}
),

-- A build that stores nothing draws nobody.
assignments as (
    select
        {{ columns }},
        run_id
    from {{ ref('landmark__past_assignments') }}

    union all

    select
        {{ columns }},
        this_run.run_id
    from {{ ref('landmark__new_assignments') }}
    inner join this_run on not this_run.is_backdated
),

-- A later model may drop a customer's candidate from the top of their list, which is no reason to drop the customer.
reachable as (
    select distinct
        candidates.campaign_id,
        candidates.task,
        candidates.customer_id,
        case when tasks.per is null then candidates.episode_id end as episode_id,
        candidates.as_of,
        candidates.round_at
    from {{ ref('landmark__campaign_candidates') }} as candidates
    inner join {{ ref('landmark__tasks') }} as tasks on candidates.task = tasks.task
),

-- The current round, less anyone who has withdrawn consent or been suppressed since it was drawn.
audiences as (
    select
        assignments.*,
        this_run.run_id as built_by
    from assignments
    cross join this_run
    inner join reachable
        on
            assignments.campaign_id = reachable.campaign_id
            and assignments.task = reachable.task
            and assignments.customer_id = reachable.customer_id
            and assignments.as_of = reachable.as_of
            and assignments.round_at = reachable.round_at
    where reachable.episode_id is null or assignments.episode_id = reachable.episode_id
)

select * from audiences
