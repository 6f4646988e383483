{% set most_values, fewest_customers, fewest_outcomes = 12, 10, 10 %}

with tested as (
    select
        test_scores.*,
        tasks.kind
    from {{ ref('landmark__test_scores') }} as test_scores
    inner join {{ ref('landmark__tasks') }} as tasks on test_scores.task = tasks.task
    -- Of a task that ranks products, only each list's top is kept, which would flatter any group.
    where test_scores.label is not null and tasks.per is null
),

declared as (
    {{ landmark.inline_rows({'task': 'string', 'attribute': 'string'}, landmark.plan().segments) }}
),

tenures as (
    select
        tested.*,
        cast(
            {{ 'features.tenure' if landmark.feature_plan().features | selectattr('name', 'eq', 'tenure') | list else 'null' }}
            as double
        ) as tenure_days
    from tested
    inner join {{ ref('landmark__features') }} as features
        on tested.customer_id = features.customer_id and tested.as_of = features.as_of
),

grouped as (
    select
        task,
        model_id,
        kind,
        customer_id,
        label,
        score,
        weight,
        'tenure' as segment,
        case
            when tenure_days is null then 'no events yet'
            when tenure_days < 30 then 'under a month'
            when tenure_days < 91 then '1 to 3 months'
            when tenure_days < 365 then '3 to 12 months'
            else 'over a year'
        end as value,
        coalesce(tenure_days, -1) as tenure_days
    from tenures
    where exists (select 1 from tenures as known where known.tenure_days is not null)

    union all

    select
        tested.task,
        tested.model_id,
        tested.kind,
        tested.customer_id,
        tested.label,
        tested.score,
        tested.weight,
        declared.attribute as segment,
        coalesce(attributes.value, '(unknown)') as value,
        null as tenure_days
    from tested
    inner join declared on tested.task = declared.task
    left join {{ ref('landmark__attributes') }} as attributes
        on
            tested.customer_id = attributes.customer_id
            and declared.attribute = attributes.attribute
            and tested.as_of >= attributes.known_from
            and tested.as_of < attributes.known_until
),

sizes as (
    select
        task,
        segment,
        value,
        count(*) as row_count,
        count(distinct customer_id) as customer_count
    from grouped
    group by task, segment, value
),

-- A value that few customers have could name one of them, and could not be judged either.
named as (
    select *
    from sizes
    where segment = 'tenure' or customer_count >= {{ fewest_customers }}
    qualify row_number() over (partition by task, segment order by row_count desc, value asc) <= {{ most_values }}
),

pooled as (
    select
        grouped.task,
        grouped.model_id,
        grouped.kind,
        grouped.customer_id,
        grouped.label,
        grouped.score,
        grouped.weight,
        grouped.segment,
        coalesce(named.value, '(others)') as value,
        case when named.value is not null then grouped.tenure_days end as tenure_days
    from grouped
    left join named on grouped.task = named.task and grouped.segment = named.segment and grouped.value = named.value
),

-- Equal scores share their places, and so their part in the top tenth.
placed as (
    select
        *,
        rank() over by_score - 1 as above_count,
        count(*) over by_score as through_count,
        count(*) over (partition by task, segment, value) as all_count
    from pooled
    window by_score as (partition by task, segment, value order by score desc)
),

totals as (
    select
        task,
        model_id,
        kind,
        segment,
        value,
        min(tenure_days) as tenure_days,
        count(*) as sample_count,
        sum(weight) as row_count,
        count(distinct customer_id) as customer_count,
        avg(score) as predicted,
        avg(label) as actual,
        count(nullif(label, 0)) as outcome_count,
        sum(label * (all_count - (above_count + through_count - 1) / 2.0)) as rank_total,
        sum(label * greatest(0, least(1, (all_count / 10.0 - above_count) / (through_count - above_count)))) as top_total
    from placed
    group by task, model_id, kind, segment, value
)

select
    task,
    model_id,
    segment,
    value,
    cast(row_number() over (partition by task, segment order by tenure_days asc nulls last, row_count desc, value asc) as int)
        as value_no,
    cast(round(row_count) as bigint) as row_count,
    customer_count,
    predicted,
    actual,
    case
        when outcome_count >= {{ fewest_outcomes }} and actual > 0 then cast(10 * top_total / (actual * sample_count) as double)
    end as lift,
    case
        when kind = 'binary' and least(outcome_count, sample_count - outcome_count) >= {{ fewest_outcomes }}
            then
                cast(rank_total - outcome_count * (outcome_count + 1) / 2.0 as double)
                / (outcome_count * (sample_count - outcome_count))
    end as roc_auc
from totals
