with predictions as (

    select * from {{ ref('landmark__predictions') }}

),

-- A task's current rows are one snapshot, or its open decisions: either way they are ranked together.
ranked as (

    select
        *,
        row_number() over (
            partition by task, is_likely order by score desc, customer_id asc, episode_id asc, as_of asc
        ) - 1 as rows_ahead,
        count(*) over (partition by task, is_likely) as peer_count
    from predictions

)

select
    ranked.task,
    ranked.customer_id,
    ranked.episode_id,
    ranked.as_of,
    ranked.score,
    case
        when not ranked.is_likely then 'Unlikely'
        when ranked.is_likely and 7 * ranked.rows_ahead < ranked.peer_count then 'Extremely Likely'
        when ranked.is_likely and 7 * ranked.rows_ahead < 3 * ranked.peer_count then 'Very Likely'
        when ranked.is_likely then 'Likely'
    end as tier,
    ranked.days_until,
    ranked.expected_value,
    ranked.survival_days,
    ranked.reason_1,
    ranked.reason_2,
    ranked.reason_3,
    spine.eligible,
    ranked.model_id,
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
