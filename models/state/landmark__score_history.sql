{{ config(materialized='landmark_view') }}

-- With render(), --empty and --sample leave the history whole.
select
    task,
    customer_id,
    episode_id,
    as_of,
    score,
    tier,
    days_until,
    expected_value,
    survival_days,
    reason_1,
    reason_2,
    reason_3,
    eligible,
    model_id,
    score_low,
    score_high,
    probability_alive,
    survival_exceeds_days,
    rank,
    dataset,
    run_id,
    recorded_at,
    format_version
from {{ ref('landmark__score_log').render() }}
where is_first and dataset = (select build.dataset from {{ ref('landmark__build').render() }} as build)
