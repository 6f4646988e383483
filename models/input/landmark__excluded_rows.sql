{{ config(materialized='landmark_view') }}

{% set plan = landmark.input_plan() %}
{% set typed = {
    'events': ref('landmark__typed_events'),
    'attributes': ref('landmark__typed_attributes'),
    'episodes': ref('landmark__typed_episodes'),
    'identities': ref('landmark__typed_identities'),
    'watermarks': ref('landmark__typed_watermarks'),
} %}

with sources as (
    {{ landmark.inline_rows(
        {'input': 'string', 'number': 'int', 'label': 'string'}, plan.inputs.values() | map(attribute='sources') | sum(start=[])
    ) }}
),

stray_days as (
    select distinct
        input,
        event_day,
        reason
    from {{ ref('landmark__input_profile') }}
    where rule = 'stray_time'
),

input_rows as (
    {%- for input, contract in landmark.plan().contracts.items() %}
    select
        '{{ input }}' as input,
        source_no,
        exclusion_reason,
        exclusion_rule,
        {{ 'customer_id' if 'customer_id' in contract.columns else 'cast(null as string)' }} as customer_id,
        {{ contract.time }} as happened_at,
        {{ contract.arrival }} as arrived_at,
        coalesce(source_row, concat_ws(
            ', '
            {%- for name in contract.columns %},
            '{{ name }}=' || cast({{ adapter.quote(name) }} as string)
            {%- endfor %}
        )) as source_row
    from {{ typed[input] }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select
    input_rows.input,
    sources.label as source,
    coalesce(input_rows.exclusion_reason, stray_days.reason) as reason,
    input_rows.customer_id,
    input_rows.happened_at,
    input_rows.source_row
from input_rows
inner join sources on input_rows.input = sources.input and input_rows.source_no = sources.number
left join stray_days
    on input_rows.input = stray_days.input and cast(input_rows.happened_at as date) = stray_days.event_day
where
    coalesce(input_rows.exclusion_reason, stray_days.reason) is not null
    and (
        coalesce(input_rows.arrived_at <= {{ plan.horizon }}, true)
        or input_rows.exclusion_rule in ('future', 'impossible_time')
    )
