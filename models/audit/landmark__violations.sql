{% set key = ['task', 'customer_id', 'episode_id', 'as_of'] %}
{% set tasks = landmark.plan().tasks %}
{% set returns = tasks | selectattr('label.match', 'eq', 'line') | list %}

with bad_keys as (
    {%- for name, columns in [
        ('landmark__spine', key),
        ('landmark__features', ['customer_id', 'as_of']),
        ('landmark__episode_features', key),
        ('landmark__labels', key),
    ] %}
    select
        'keys' as check_name,
        {{ 'task' if 'task' in columns else 'cast(null as string) as task' }},
        customer_id,
        as_of,
        '{{ name }} has a duplicate or NULL key' as problem
    from {{ ref(name) }}
    group by {{ columns | join(', ') }}
    having count(*) > 1 or {{ columns | join(' is null or ') }} is null
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

unavailable_features as (
    {%- for name in ['landmark__features', 'landmark__episode_features'] %}
    select
        'availability' as check_name,
        cast(null as string) as task,
        customer_id,
        as_of,
        '{{ name }} used a row that arrived after as_of' as problem
    from {{ ref(name) }}
    where feature_max_available_at > as_of
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

newest_watermarks as (
    select
        task,
        max(complete_through) as complete_through
    from {{ ref('landmark__task_watermarks') }}
    group by task
),

immature_labels as (
    {%- for name in ['landmark__labels', 'landmark__label_versions'] %}
    select
        'maturity' as check_name,
        labels.task,
        labels.customer_id,
        labels.as_of,
        '{{ name }} has a label whose window the watermark had not passed' as problem
    from {{ ref(name) }} as labels
    left join newest_watermarks on labels.task = newest_watermarks.task
    where
        labels.label is not null
        and not coalesce(
            labels.label_end <= newest_watermarks.complete_through and labels.label_end <= labels.label_available_at, false
        )
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

outcome_signs as (
    select
        'outcome_signs' as check_name,
        spine.task,
        spine.customer_id,
        spine.as_of,
        'a row is not a purchase: it is the outcome itself, or has a negative quantity or value. '
        || 'Give cancellations an event type of their own' as problem
    from {{ ref('landmark__spine') }} as spine
    left join {{ ref('landmark__lines') }} as lines
        on
            spine.task = lines.task
            and spine.customer_id = lines.customer_id
            and spine.episode_id = lines.episode_id
            and spine.as_of = lines.as_of
    left join {{ ref('landmark__task_feeds') }} as task_feeds
        on lines.task = task_feeds.task and lines.event_type = task_feeds.feed
    where
        spine.task in ({{ landmark.literals(returns | map(attribute='name')) }})
        and (lines.task is null or task_feeds.feed is not null or lines.quantity < 0 or lines.value < 0)
),

violations as (
    select * from bad_keys
    union all
    select * from unavailable_features
    union all
    select * from immature_labels
    union all
    select * from outcome_signs
)

select
    *,
    count(*) over (partition by check_name) as row_count
from violations
qualify row_number() over (partition by check_name order by as_of nulls first, customer_id, task, problem) <= 100
