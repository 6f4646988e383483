{% set standard = [
    (1, 'prediction_unit', ['keys', 'outcome_signs']),
    (2, 'decision_time', ['availability']),
    (3, 'outcome_link', ['maturity', 'label_time_travel', 'matched_returns', 'missed_outcomes']),
    (4, 'as_of_features', ['time_travel', 'feature_models']),
    (5, 'no_outcome_signs', ['outcome_signs', 'suspicious_input']),
    (6, 'fold_local_construction', ['temporal_split', 'mature_labels']),
    (7, 'untouched_evaluation', ['untouched_test']),
    (8, 'leakage_tests', ['time_travel', 'label_time_travel', 'availability', 'feature_models']),
] %}
{% set rows = [] %}
{% for check_no, check_name, sources in standard %}
    {% for source in sources %}
        {% do rows.append({'check_no': check_no, 'check_name': check_name, 'source': source, 'source_no': loop.index}) %}
    {% endfor %}
{% endfor %}

with standard as (
    {{ landmark.inline_rows({'check_no': 'int', 'check_name': 'string', 'source': 'string', 'source_no': 'int'}, rows) }}
),

evidence as (
    select
        task,
        check_name,
        is_passed,
        detail
    from {{ ref('landmark__checks') }}

    union all

    select
        task,
        check_name,
        is_passed,
        detail
    from {{ ref('landmark__model_checks') }}

    union all

    select
        task,
        'matched_returns' as check_name,
        bool_or(is_matched) as is_passed,
        cast(count(case when is_matched then 1 end) as string) || ' cancellations are matched to a purchase line, and '
        || cast(count(case when not is_matched then 1 end) as string) || ' to none.' as detail
    from {{ ref('landmark__returns') }}
    where known_until = {{ landmark.end_of_time() }}
    group by task

    union all

    select
        task,
        'missed_outcomes' as check_name,
        true as is_passed,
        concat(
            {{ landmark.counted('outcome_count', 'outcome') }}, ' fell between one window and the next, and so in none. ',
            'A horizon as long as `every` would count them.'
        ) as detail
    from {{ ref('landmark__missed_outcomes') }}
)

select
    tasks.task,
    standard.check_no,
    standard.check_name,
    bool_and(evidence.is_passed) as is_passed,
    coalesce(
        min(case when not evidence.is_passed then evidence.detail end),
        nullif(concat_ws(
            ' ',
            {%- for source_no in [1, 2, 3, 4] %}
            max(case when standard.source_no = {{ source_no }} then evidence.detail end){{ ',' if not loop.last }}
            {%- endfor %}
        ), ''),
        'Not run yet: it needs a trained model.'
    ) as detail
from {{ ref('landmark__tasks') }} as tasks
cross join standard
left join evidence on standard.source = evidence.check_name and tasks.task = coalesce(evidence.task, tasks.task)
group by tasks.task, standard.check_no, standard.check_name
