with past_assignments as (
    select
        assignments.*,
        row_number() over (
            partition by assignments.campaign_id, assignments.customer_id order by assignments.assigned_at, assignments.round_at
        ) = 1 as is_entry
    from {{ landmark.state('assignment_log') }} as assignments
    inner join {{ ref('landmark__build') }} as build on assignments.dataset = build.dataset
    inner join {{ ref('landmark__clock') }} as clock on assignments.assigned_at <= clock.now_at
)

select * from past_assignments
