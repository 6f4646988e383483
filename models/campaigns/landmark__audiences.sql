with assignments as (
    select assignments.*
    from {{ ref('landmark__assignment_log') }} as assignments
    inner join {{ ref('landmark__settings') }} as settings on assignments.dataset = settings.dataset
    inner join {{ ref('landmark__clock') }} as clock on assignments.assigned_at <= clock.now_at
),

-- The current round, less anyone who has withdrawn consent or been suppressed since it was drawn.
audiences as (
    select
        assignments.campaign_id,
        assignments.task,
        assignments.customer_id,
        assignments.episode_id,
        assignments.as_of,
        assignments.arm,
        assignments.score,
        assignments.uplift,
        assignments.ranked_by,
        assignments.model_id,
        assignments.assigned_at,
        assignments.run_id
    from assignments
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
