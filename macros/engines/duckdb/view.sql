{# DuckDB 2.0 cannot make a view over a schema that is named as its database, such as ci in ci.duckdb. #}
{% materialization landmark_view, adapter='duckdb' %}
    {{ return(materialization_table_duckdb() if this.database | lower == this.schema | lower else materialization_view_duckdb()) }}
{% endmaterialization %}
