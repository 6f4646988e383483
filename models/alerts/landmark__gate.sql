with scores as (
    select
        new_scores.task,
        count(*) > 1 or bool_or(
            new_scores.score is null or isnan(new_scores.score)
            or (tasks.kind = 'binary' and new_scores.score not between 0 and 1)
        ) as is_unsound
    from {{ ref('landmark__new_scores') }} as new_scores
    inner join {{ ref('landmark__tasks') }} as tasks on new_scores.task = tasks.task
    group by new_scores.task, new_scores.customer_id, new_scores.episode_id, new_scores.as_of
)

select
    (select max(run_id) from {{ ref('landmark__this_run') }}) as run_id,
    (select count(*) from {{ ref('landmark__alerts') }} where severity = 'error') as error_count,
    (select count(*) from {{ ref('landmark__alerts') }} where severity = 'warning') as warning_count,
    (select count(*) from scores where is_unsound) as unsound_count,
    (select count(*) from {{ ref('landmark__deliveries') }} where is_failed) as undelivered_count,
    (select max(failure) from {{ ref('landmark__report') }}) as report_failure
