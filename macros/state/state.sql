{# State is append-only: rows are never changed, and `--full-refresh` leaves them alone. #}
{% macro state_config() %}
    {{ config(
        materialized='incremental',
        incremental_strategy='append',
        full_refresh=false,
        on_schema_change='append_new_columns',
        tags=['landmark_state']
    ) }}
{% endmacro %}


{#
    The closing select of a state model: the rows of the CTE `rows` whose `key` this dataset has not stored,
    stamped with the build. A build dated before the last recorded one is not in `landmark__runs`, and so
    appends nothing. The hint has Spark write one file, so that an append lands whole or not at all.
#}
{% macro append_unseen(rows, key) %}
select /*+ repartition(1) */
    {{ rows }}.*,
    runs.dataset,
    runs.run_id,
    runs.now_at as recorded_at,
    runs.format_version
from {{ rows }}
cross join {{ ref('landmark__runs') }} as runs
where
    runs.run_id = (select settings.run_id from {{ ref('landmark__settings') }} as settings)
    {%- if is_incremental() %}
    and not exists (
        select 1
        from {{ this }} as stored_rows
        where
            stored_rows.dataset = runs.dataset
            {%- for column in key %}
            and stored_rows.{{ column }} = {{ rows }}.{{ column }}
            {%- endfor %}
    )
    {%- endif %}
{% endmacro %}


{# The state tables that exist, by model name: for reading one where a ref would close a cycle. #}
{% macro state_tables() %}
    {% set tables = {} %}
    {% for node in (graph.nodes.values() if execute else []) if node.resource_type == 'model' and 'landmark_state' in node.tags %}
        {% set table = adapter.get_relation(node.database, node.schema, node.alias) %}
        {% if table %}
            {% do tables.update({node.name: table.render()}) %}
        {% endif %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}
