with logged as (
    select
        score_log.*,
        {{ landmark.logged_id('score_log.customer_id') }} as scored_id
    from {{ landmark.state('score_log') }} as score_log
    inner join {{ ref('landmark__build') }} as build on score_log.dataset = build.dataset
),

compared as (
    select
        new_scores.task,
        new_scores.customer_id,
        new_scores.episode_id,
        new_scores.as_of,
        bool_or(logged.model_id = new_scores.model_id and logged.score = new_scores.score) as is_logged
    from {{ ref('landmark__new_scores') }} as new_scores
    inner join logged
        on
            new_scores.task = logged.task
            and new_scores.customer_id = logged.scored_id
            and new_scores.episode_id = logged.episode_id
            and new_scores.as_of = logged.as_of
    group by new_scores.task, new_scores.customer_id, new_scores.episode_id, new_scores.as_of
),

-- A customer's list is history as a whole: what a later model adds to it would repeat its ranks.
logged_lists as (
    select distinct
        task,
        scored_id,
        as_of
    from logged
    where rank is not null
)

select
    new_scores.*,
    compared.task is null and logged_lists.task is null as is_first
from {{ ref('landmark__new_scores') }} as new_scores
left join compared
    on
        new_scores.task = compared.task
        and new_scores.customer_id = compared.customer_id
        and new_scores.episode_id = compared.episode_id
        and new_scores.as_of = compared.as_of
left join logged_lists
    on
        new_scores.task = logged_lists.task
        and new_scores.customer_id = logged_lists.scored_id
        and new_scores.as_of = logged_lists.as_of
where compared.is_logged is not true
