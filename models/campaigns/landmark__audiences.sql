with assignments as (
    select assignments.*
    from {{ ref('landmark__assignment_log') }} as assignments
    inner join {{ ref('landmark__settings') }} as settings on assignments.dataset = settings.dataset
    inner join {{ ref('landmark__clock') }} as clock on assignments.assigned_at <= clock.now_at
),

-- The current round, less anyone who has withdrawn consent or been suppressed since it was drawn.
audiences as (
    select
        campaign_id,
        task,
        customer_id,
        episode_id,
        as_of,
        assignments.arm,
        assignments.score,
        assignments.uplift,
        assignments.ranked_by,
        assignments.model_id,
        assignments.assigned_at,
        assignments.run_id
    from assignments
    inner join {{ ref('landmark__campaign_candidates') }} using (campaign_id, task, customer_id, episode_id, as_of, round_at)
)

select * from audiences
