{% materialization landmark_table, adapter='sparksession' %}{{ return(materialization_table_sparksession()) }}{% endmaterialization %}

{% materialization landmark_view, adapter='sparksession' %}{{ return(materialization_view_spark()) }}{% endmaterialization %}

{# Spark spreads the work by itself, and has no transaction to replace some rows in: the table is computed whole. #}
{% materialization landmark_changed_rows, adapter='sparksession' %}{{ return(materialization_table_sparksession()) }}{% endmaterialization %}
