{# Spark spreads the work by itself, and has no transaction to replace some rows in: all snapshots are rebuilt. #}
{% materialization landmark_snapshots, adapter='sparksession' %}
    {{ return(materialization_table_sparksession()) }}
{% endmaterialization %}


{% macro spark__in_batch(customer_id) -%}
    true
{%- endmacro %}


{% macro spark__is_pending(as_of) -%}
    true
{%- endmacro %}


{% materialization landmark_view, adapter='sparksession' %}
    {{ return(materialization_view_spark()) }}
{% endmaterialization %}
