{{ config(materialized='ephemeral') }}

with this_run as (

    select * from {{ ref('landmark__this_run') }}

),

stored_entries as (

    select registry.*
    from {{ ref('landmark__registry') }} as registry
    inner join this_run
        on registry.dataset = this_run.dataset and registry.recorded_at <= this_run.now_at

),

-- A build dated in the past stores nothing, but still uses the models that it had to train.
unstored_entries as (

    select
        training.*,
        this_run.dataset,
        this_run.run_id,
        this_run.now_at as recorded_at,
        this_run.format_version
    from {{ ref('landmark__training') }} as training
    inner join this_run on this_run.is_backdated

)

{% set columns = adapter.get_columns_in_relation(ref('landmark__training')) | map(attribute='quoted') | list %}
{% for entries in ['stored_entries', 'unstored_entries'] %}
select {{ (columns + ['dataset', 'run_id', 'recorded_at', 'format_version']) | join(', ') }} from {{ entries }}
{{ 'union all' if not loop.last }}
{% endfor %}
