{{ config(materialized='landmark_view') }}

{% set stored = landmark.input_plan().inputs.get('events', {}).kinds %}

select
    *
    {%- for name, type in landmark.plan().contracts.get('events', {}).get('sql_types', {}).items() if name not in stored %},
    cast(null as {{ type }}) as {{ adapter.quote(name) }}
    {%- endfor %}
from {{ ref('landmark__stored_events') }}
