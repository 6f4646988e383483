-- Only a customer's first assignment is a clean experiment: whether they are drawn again depends on their arm.
with entries as (
    select * from {{ ref('landmark__past_assignments') }}
    where is_entry and holdout_share > 0
),

outcomes as (
    select
        entries.campaign_id,
        entries.task,
        entries.customer_id,
        entries.episode_id,
        entries.as_of,
        entries.arm,
        entries.holdout_share,
        entries.score,
        labels.label
    from entries
    left join {{ ref('landmark__labels') }} as labels
        on
            entries.task = labels.task
            and entries.customer_id = labels.customer_id
            and entries.episode_id = labels.episode_id
            and entries.as_of = labels.as_of
    where not coalesce(labels.is_indeterminate, false)
)

select * from outcomes
