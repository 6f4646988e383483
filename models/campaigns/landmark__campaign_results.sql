with outcomes as (
    select
        outcomes.*,
        tasks.kind,
        -- Weighting by the odds of each arm keeps the arms alike if the holdout's share has changed.
        1 / case when outcomes.arm = 'holdout' then outcomes.holdout_share else 1 - outcomes.holdout_share end as weight
    from {{ ref('landmark__campaign_outcomes') }} as outcomes
    inner join {{ ref('landmark__tasks') }} as tasks on outcomes.task = tasks.task
),

banded as (
    select
        *,
        0 as band_no
    from outcomes
    union all
    select
        *,
        ntile(3) over (partition by campaign_id, task order by score desc, customer_id asc) as band_no
    from outcomes
    where label is not null
),

arms as (
    select
        campaign_id,
        task,
        kind,
        band_no,
        arm,
        min(score) as lowest_score,
        max(score) as highest_score,
        count(label) as mature_count,
        count(*) - count(label) as pending_count,
        sum(weight * label) / sum(weight) filter (where label is not null) as rate,
        sum(weight * label * label) / sum(weight) filter (where label is not null) as mean_square,
        power(sum(weight) filter (where label is not null), 2) / sum(weight * weight) filter (where label is not null)
            as effective_count
    from banded
    group by campaign_id, task, kind, band_no, arm
),

-- Agresti and Caffo's interval adds one success and one failure to each arm, and so holds for rare outcomes.
centred as (
    select
        *,
        case when kind = 'binary' then (rate * effective_count + 1) / (effective_count + 2) else rate end as centre
    from arms
),

spread as (
    select
        *,
        case
            when kind = 'binary' then centre * (1 - centre) / (effective_count + 2)
            when mature_count >= 30 then greatest(mean_square - rate * rate, 0) / (effective_count - 1)
        end as centre_variance
    from centred
),

compared as (
    select
        campaign_id,
        task,
        band_no,
        min(lowest_score) as lowest_score,
        max(highest_score) as highest_score,
        coalesce(max(mature_count) filter (where arm = 'treatment'), 0) as treatment_count,
        coalesce(max(mature_count) filter (where arm = 'holdout'), 0) as holdout_count,
        sum(pending_count) as pending_count,
        max(rate) filter (where arm = 'treatment') as treatment_rate,
        max(rate) filter (where arm = 'holdout') as holdout_rate,
        max(centre) filter (where arm = 'treatment') - max(centre) filter (where arm = 'holdout') as centre,
        case when count(centre_variance) = 2 then 1.959964 * sqrt(sum(centre_variance)) end as margin
    from spread
    group by campaign_id, task, band_no
),

results as (
    select
        campaign_id,
        task,
        case band_no when 0 then 'all' when 1 then 'high' when 2 then 'middle' else 'low' end as score_band,
        cast(band_no as int) as band_no,
        lowest_score,
        highest_score,
        treatment_count,
        holdout_count,
        cast(pending_count as bigint) as pending_count,
        treatment_rate,
        holdout_rate,
        treatment_rate - holdout_rate as effect,
        centre - margin as effect_lower,
        centre + margin as effect_upper
    from compared
)

select * from results
