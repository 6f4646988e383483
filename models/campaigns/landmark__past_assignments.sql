with stored_rows as (
    {{ landmark.past_assignments() }}
),

past_assignments as (
    select
        stored_rows.*,
        row_number() over (
            partition by stored_rows.campaign_id, stored_rows.customer_id order by stored_rows.assigned_at, stored_rows.round_at
        ) = 1 as is_entry
    from stored_rows
    inner join {{ ref('landmark__clock') }} as clock on stored_rows.assigned_at <= clock.now_at
)

select * from past_assignments
