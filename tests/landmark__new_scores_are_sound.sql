-- Runs after the gate, so that a failure stops publication but no alert.
-- depends_on: {{ ref('landmark__gate') }}
with scores as (

    select
        new_scores.task,
        new_scores.customer_id,
        new_scores.episode_id,
        new_scores.as_of,
        new_scores.score,
        tasks.kind,
        count(*) over (
            partition by new_scores.task, new_scores.customer_id, new_scores.episode_id, new_scores.as_of
        ) as copies
    from {{ ref('landmark__new_scores') }} as new_scores
    inner join {{ ref('landmark__tasks') }} as tasks on new_scores.task = tasks.task

)

select * from scores
where copies > 1 or score is null or isnan(score) or (kind = 'binary' and score not between 0 and 1)
