-- depends_on: {{ ref('landmark__registry') }}

select
    new_scores.task,
    new_scores.customer_id,
    new_scores.episode_id,
    new_scores.as_of,
    new_scores.score,
    new_scores.tier,
    new_scores.days_until,
    new_scores.expected_value,
    new_scores.survival_days,
    new_scores.reason_1,
    new_scores.reason_2,
    new_scores.reason_3,
    new_scores.eligible,
    new_scores.model_id,
    settings.dataset,
    settings.run_id
from {{ ref('landmark__new_scores') }} as new_scores
cross join {{ ref('landmark__settings') }} as settings
