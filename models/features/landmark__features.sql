{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'as_of', 'batched_by': 'customer_id'}) }}
-- depends_on: {{ ref('landmark__events') }}
{% set plan = landmark.feature_plan() %}
{% set features, telemetry = plan.features, plan.telemetry %}
{% set window_numbers = plan.get('window_numbers', {}) %}
{% set dimensions = features | selectattr('attribute', 'defined') | list %}
{% set own_models = plan.feature_models | rejectattr('is_per_episode') | list %}

with snapshots as (
    select distinct
        customer_id as entity_id,
        {{ landmark.micros('as_of') }} as as_of_us
    from {{ ref('landmark__spine') }}
    where {{ landmark.in_batch('customer_id') }} and {{ landmark.is_pending('as_of') }}
),

totals as (
    {{ landmark.ledger(ref('landmark__facts'), 'snapshots', plan.totals, landmark.plan().period, plan.has_keys) }}
),

dimensions as (
    select
        snapshots.entity_id,
        snapshots.as_of_us,
        {%- for feature in dimensions %}
        max(case when attributes.attribute = {{ landmark.literal(feature.attribute) }} then attributes.value end)
            as {{ adapter.quote(feature.name) }},
        {%- endfor %}
        max({{ landmark.micros('attributes.known_from') }}) as known_us
    from snapshots
    inner join {{ ref('landmark__attributes') }} as attributes
        on
            snapshots.entity_id = attributes.customer_id
            and snapshots.as_of_us >= {{ landmark.micros('attributes.known_from') }}
            and snapshots.as_of_us < {{ landmark.micros('attributes.known_until') }}
    where attributes.attribute in ({{ landmark.literals(dimensions | map(attribute='attribute')) }})
    group by snapshots.entity_id, snapshots.as_of_us
),

-- From when the feed behind a usage feature is known to reach back over its whole window.
coverage as (
    select
        {%- for feature in telemetry %}
        min(
            case
                when feed in ({{ landmark.literals(feature.events) }})
                    then greatest(
                        {{ landmark.micros('first_available_at') }},
                        {{ landmark.micros('event_day') }} + {{ landmark.days(feature.days) }}
                    )
            end
        ) as {{ adapter.quote(feature.name) }},
        {%- endfor %}
        count(*) as day_count
    from {{ ref('landmark__feed_days') }}
    where not is_episode
),

gaps as (
    select
        {%- for number in window_numbers.values() | unique %}
        bool_or(window_no = {{ number }}) as in_window_{{ number }},
        {%- endfor %}
        day_no
    from {{ ref('landmark__unknown_windows') }}
    group by day_no
),

measured as (
    select
        totals.entity_id as customer_id,
        {{ landmark.from_micros('totals.as_of_us') }} as as_of,
        {%- for feature in features if 'formula' not in feature %}
        {%- set name = adapter.quote(feature.name) %}
        {% if feature.name in window_numbers -%}
        -- Across a gap, and before then, nothing seen is unknown and not zero.
        nullif({{ plan.formulas[feature.name] }}, case
            when gaps.in_window_{{ window_numbers[feature.name] }} then 0
            {%- if feature in telemetry %}
            when coverage.{{ name }} is null or totals.as_of_us < coverage.{{ name }} then 0
            {%- endif %}
        end)
        {%- elif 'agg' in feature -%}
        {{ plan.formulas[feature.name] }}
        {%- elif feature.type == 'date' -%}
        {{ landmark.days_between(landmark.from_micros('totals.as_of_us'), 'try_cast(dimensions.' ~ name ~ ' as timestamp)') }}
        {%- else -%}
        try_cast(dimensions.{{ name }} as {{ 'double' if feature.type == 'number' else 'string' }})
        {%- endif %} as {{ name }},
        {%- endfor %}
        {{ landmark.from_micros('greatest(totals.known_us, dimensions.known_us)') }} as feature_max_available_at
    from totals
    cross join coverage
    left join gaps on floor(totals.as_of_us / {{ landmark.days() }}) = gaps.day_no  -- noqa: ST11
    left join dimensions on totals.entity_id = dimensions.entity_id and totals.as_of_us = dimensions.as_of_us
),

derived as (
    select
        {%- for feature in features if 'formula' in feature %}
        cast({{ feature.formula }} as double) as {{ feature.name }},
        {%- endfor %}
        measured.*
    from measured
)

select
    derived.customer_id,
    derived.as_of,
    {%- for feature in features %}
    derived.{{ adapter.quote(feature.name) }},
    {%- endfor %}
    {%- for own in own_models %}
    {%- for feature in own.features %}
    {{ landmark.typed_feature('own_' ~ own.name, feature) }} as {{ adapter.quote(feature.name) }},
    {%- endfor %}
    {%- endfor %}
    '{{ plan.feature_version }}' as feature_version,
    derived.feature_max_available_at
from derived
{%- for own in own_models %}
left join {{ own.relation }} as own_{{ own.name }}
    on derived.customer_id = own_{{ own.name }}.customer_id and derived.as_of = own_{{ own.name }}.as_of
{%- endfor %}
