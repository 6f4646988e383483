{# `dbt run-operation landmark_restore --target spark`: fills an empty warehouse from either engine's backup. #}
{% macro landmark_restore(backup=none) %}
    {% if target.type != 'sparksession' %}
        {% do landmark.fail('this operation is for Spark. On DuckDB, run `landmark restore`.') %}
    {% endif %}
    {% set backup = backup or env_var('LANDMARK_HOME', 'warehouse') ~ '/exports/state' %}
    {% if not adapter.list_files(backup ~ '/landmark__runs.parquet') %}
        {% do landmark.fail(backup ~ " holds no backup. Name the folder with --args '{backup: <folder>}'.") %}
    {% elif 'landmark__runs' in landmark.state_tables() %}
        {% do landmark.fail('this warehouse has builds of its own, so nothing was restored. Restore into a new LANDMARK_HOME.') %}
    {% endif %}

    {# The runs come last, so a restore that was cut short can be repeated. #}
    {% set nodes = graph.nodes.values() | selectattr('resource_type', 'eq', 'model') | list %}
    {% for node in nodes | rejectattr('name', 'eq', 'landmark__runs') | list + [landmark.graph_node('landmark__runs')] %}
        {% set file = backup ~ '/' ~ node.name ~ '.parquet' %}
        {% if 'landmark_state' in node.tags and adapter.list_files(file) %}
            {% set table = landmark.graph_ref(node.name) %}
            {% do adapter.create_schema(table) %}
            {% do run_query('create table if not exists ' ~ table ~ ' using parquet as select * from ' ~ landmark.spark__parquet_reader(file)) %}
            {% do log('Landmark: restored ' ~ node.name, info=true) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
