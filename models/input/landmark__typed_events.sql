{{ config(materialized='landmark_view') }}

{% set stored = ref('landmark__stored_events') %}
{% set present = adapter.get_columns_in_relation(stored) | map(attribute='name') | list if execute else [] %}

select
    *
    {%- for name, kind in landmark.input_contract('events').columns.items() if name not in present %},
    cast(null as {{ landmark.input_type(kind) }}) as {{ adapter.quote(name) }}
    {%- endfor %}
from {{ stored }}
