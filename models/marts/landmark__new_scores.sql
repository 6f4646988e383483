with predictions as (

    select * from {{ ref('landmark__predictions') }}

),

tier_ranks as (

    select * from {{ ref('landmark__tier_ranks') }}

),

-- In a task with `per`, each customer's candidates are placed too. Of two equal scores, the more popular comes first.
listed as (

    select
        predictions.*,
        tasks.top_count,
        case when tasks.per is not null then cast(row_number() over (
            partition by predictions.task, predictions.customer_id, predictions.as_of
            order by predictions.score desc, popularity.customers_28d desc, predictions.episode_id asc
        ) as int) end as rank
    from predictions
    inner join {{ ref('landmark__tasks') }} as tasks on predictions.task = tasks.task
    left join {{ ref('landmark__popularity') }} as popularity
        on
            predictions.task = popularity.task
            and predictions.as_of = popularity.as_of
            and predictions.episode_id = popularity.episode_id

),

aims as (

    select distinct
        task,
        aim_at
    from {{ ref('landmark__campaigns') }}

),

-- A task's current rows are one snapshot, or its open decisions: either way they are ranked together.
ranked as (

    select
        *,
        row_number() over (
            partition by task order by score desc, customer_id asc, episode_id asc, as_of asc
        ) as score_rank
    from listed

)

select
    ranked.task,
    ranked.customer_id,
    ranked.episode_id,
    ranked.as_of,
    ranked.score,
    tier_ranks.tier,
    ranked.days_until,
    ranked.expected_value,
    ranked.survival_days,
    ranked.reason_1,
    ranked.reason_2,
    ranked.reason_3,
    spine.eligible,
    ranked.model_id,
    ranked.score_low,
    ranked.score_high,
    ranked.probability_alive,
    ranked.survival_exceeds_days,
    ranked.rank,
    ranked.level,
    ranked.served_inputs,
    build.dataset,
    ranked.run_id
from ranked
cross join {{ ref('landmark__build') }} as build
inner join {{ ref('landmark__spine') }} as spine
    on
        ranked.task = spine.task
        and ranked.customer_id = spine.customer_id
        and ranked.episode_id = spine.episode_id
        and ranked.as_of = spine.as_of
left join tier_ranks
    on
        ranked.task = tier_ranks.task
        and ranked.score_rank between tier_ranks.first_rank and tier_ranks.last_rank
left join aims on ranked.task = aims.task and ranked.episode_id = aims.aim_at
where ranked.rank is null or ranked.rank <= ranked.top_count or aims.task is not null
