{{ config(materialized='ephemeral') }}

{#- The registry is written after the gate, so a ref to it would close a cycle. #}
{% set registry = landmark.state_tables().get('landmark__registry') %}
{% set stamps = ['dataset', 'run_id', 'recorded_at', 'format_version'] %}

with this_run as (

    select * from {{ ref('landmark__this_run') }}

),

new_entries as (

    select
        training.*,
        this_run.dataset,
        this_run.run_id,
        this_run.now_at as recorded_at,
        this_run.format_version
    from {{ ref('landmark__training') }} as training
    cross join this_run

)

select * from new_entries
{% if registry -%}
{% set stored_columns = run_query('select * from ' ~ registry ~ ' limit 0').column_names %}
where entry_no not in (select stored.entry_no from {{ registry }} as stored)

union all

select
    {#- Rows that an earlier release stored have NULL in the columns added since. #}
    {%- for name in (adapter.get_columns_in_relation(ref('landmark__training')) | map(attribute='name') | list) + stamps %}
    {{ 'registry.' ~ adapter.quote(name) if name in stored_columns else 'null' }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ registry }} as registry
inner join this_run on registry.dataset = this_run.dataset and registry.recorded_at <= this_run.now_at
{%- endif %}
