{{ config(materialized='landmark_view') }}

{% set plan = landmark.input_plan() %}
{% set stored = plan.inputs.get('events', {}).kinds %}
{% set events, doubled_days = ref('landmark__stored_events'), ref('landmark__doubled_days') %}
{% set has_copies = landmark.query_rows(doubled_days, 'select 1 from ' ~ doubled_days ~ ' as days where is_dropped limit 1') %}

select
    *
    {%- for name, type in landmark.plan().contracts.get('events', {}).get('sql_types', {}).items() if name not in stored %},
    cast(null as {{ type }}) as {{ adapter.quote(name) }}
    {%- endfor %}
from {{ '(' ~ landmark.without_copies(plan, events, doubled_days) ~ ') as events' if has_copies else events }}
