{{ config(materialized='landmark_view') }}

{% set columns = adapter.get_columns_in_relation(ref('landmark__training')) | map(attribute='quoted') | list if execute else [] %}

with this_run as (
    select * from {{ ref('landmark__this_run') }}
)

select
    {%- for column in columns %}
    training.{{ column }},
    {%- endfor %}
    this_run.dataset,
    this_run.run_id,
    this_run.now_at as recorded_at,
    this_run.format_version
from {{ ref('landmark__training') }} as training
cross join this_run
where training.entry_no not in (select registry.entry_no from {{ landmark.state('registry') }} as registry)

union all

select
    {%- for column in columns %}
    registry.{{ column }},
    {%- endfor %}
    registry.dataset,
    registry.run_id,
    registry.recorded_at,
    registry.format_version
from {{ landmark.state('registry') }} as registry
inner join this_run on registry.dataset = this_run.dataset and registry.recorded_at <= this_run.now_at
