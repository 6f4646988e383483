with actions as (
    select * from {{ ref('landmark__actions') }}
    where known_until = {{ landmark.end_of_time() }}
)

select
    spine.task,
    spine.customer_id,
    spine.episode_id,
    spine.as_of,
    bool_or(not actions.is_holdout) as is_treated,
    bool_or(
        not actions.is_holdout
        and {{ landmark.days_between('spine.as_of', 'actions.event_time') }}
        <= {{ landmark.days_between('spine.as_of', 'windows.label_end') }} / 10
    ) as is_treated_early,
    bool_or(actions.is_holdout) as is_held_out
from {{ ref('landmark__spine') }} as spine
inner join {{ ref('landmark__label_windows') }} as windows on spine.task = windows.task and spine.as_of = windows.as_of
inner join actions
    on
        spine.customer_id = actions.customer_id
        and spine.as_of <= actions.event_time
        and windows.label_end > actions.event_time
group by spine.task, spine.customer_id, spine.episode_id, spine.as_of
