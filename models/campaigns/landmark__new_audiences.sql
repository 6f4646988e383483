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

-- The current round, less anyone who has withdrawn consent or been suppressed since it was drawn.
audiences as (
    select
        assignments.*,
        this_run.run_id as built_by
    from assignments
    cross join this_run
    inner join {{ ref('landmark__campaign_candidates') }} as candidates
        on
            assignments.campaign_id = candidates.campaign_id
            and assignments.task = candidates.task
            and assignments.customer_id = candidates.customer_id
            and assignments.episode_id = candidates.episode_id
            and assignments.as_of = candidates.as_of
            and assignments.round_at = candidates.round_at
)

select * from audiences
