-- Only a customer's first assignment is a clean experiment: whether they are drawn again depends on their arm.
with entries as (
    select * from {{ ref('landmark__past_assignments') }}
    where is_entry and holdout_share > 0
),

outcomes as (
    select
        entries.campaign_id,
        task,
        customer_id,
        episode_id,
        as_of,
        entries.arm,
        entries.holdout_share,
        entries.score,
        labels.label
    from entries
    left join {{ ref('landmark__labels') }} as labels using (task, customer_id, episode_id, as_of)
    where not coalesce(labels.is_indeterminate, false)
)

select * from outcomes
