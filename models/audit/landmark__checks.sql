{% set supplied = [] %}
{% for task in landmark.plan().tasks if 'custom' in (task.families or ['custom']) %}
    {% do supplied.append(task.name) %}
{% endfor %}

with guards as (
    {{ landmark.inline_rows({'check_name': 'string', 'promise': 'string'}, [
        {'check_name': 'keys', 'promise': 'Every key is unique and complete.'},
        {'check_name': 'availability', 'promise': 'No feature used a row that arrived after as_of.'},
        {'check_name': 'maturity', 'promise': 'Every label waited for its watermark.'},
        {'check_name': 'outcome_signs', 'promise': 'No row is a cancellation.'},
    ]) }}
),

first_violations as (
    select * from {{ ref('landmark__violations') }}
    qualify row_number() over (partition by check_name order by as_of nulls first, customer_id, task, problem) = 1
),

findings as (
    select
        *,
        case
            when is_own then 'feature_models'
            when model = 'landmark__label_versions' then 'label_time_travel'
            else 'time_travel'
        end as check_name
    from {{ ref('landmark__time_travel') }}
),

journeys as (
    select
        check_name,
        is_own,
        bool_and(is_passed) as is_passed,
        coalesce(
            min(case when not is_passed then detail end),
            cast(sum(row_count) as string)
            || case check_name
                when 'feature_models' then ' rows of your feature models'
                when 'label_time_travel' then ' label versions'
                else ' rows'
            end
            || ' were the same when rebuilt at ' || cast(count(distinct cutoff_at) as string)
            || ' cut-offs with all that came later removed, and altered.'
        ) as detail
    from findings
    group by check_name, is_own
)

select
    cast(null as string) as task,
    guards.check_name,
    first_violations.problem is null as is_passed,
    true as is_fatal,
    coalesce(
        first_violations.problem || ' (' || cast(first_violations.row_count as string) || ' in all; see landmark__violations).',
        guards.promise
    ) as detail
from guards
left join first_violations on guards.check_name = first_violations.check_name

union all

select
    null as task,
    check_name,
    is_passed,
    true as is_fatal,
    detail
from journeys
where not is_own

union all

select
    tasks.task,
    journeys.check_name,
    journeys.is_passed,
    false as is_fatal,
    journeys.detail
from journeys
cross join {{ ref('landmark__tasks') }} as tasks
where journeys.is_own and tasks.task in ({{ landmark.literals(supplied) }})
