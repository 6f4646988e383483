-- A customer may have several rows in a task: lines, episodes or candidates. The first, or the highest, stands for them.
with scores as (
    select
        *,
        episode_id as first,  -- noqa: RF04
        reason_1 as reason,
        row_number() over (
            partition by task, customer_id order by rank asc nulls last, score desc, as_of desc, episode_id asc
        ) as place
    from {{ ref('landmark__new_scores') }}
),

lists as (
    select
        scores.task,
        scores.customer_id,
        {{ dbt.listagg('scores.episode_id', "', '", 'order by rank') }} as list
    from scores
    inner join {{ ref('landmark__tasks') }} as tasks on scores.task = tasks.task and scores.rank <= tasks.top_count
    group by scores.task, scores.customer_id
),

best as (
    select
        scores.*,
        lists.list
    from scores
    left join lists on scores.task = lists.task and scores.customer_id = lists.customer_id
    where scores.place = 1
)

select
    customer_id,
    {%- for column in landmark.plan().customer_columns %}
    max(case when task = {{ landmark.literal(column.task) }} then {{ column.result }} end) as {{ column.name }},
    {%- endfor %}
    run_id
from best
group by customer_id, run_id
