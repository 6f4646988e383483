{# The rows of a small query on a model that decides a later model's columns. None before that model is built. #}
{% macro query_rows(relation, sql) %}
    {{ return(run_query(sql).rows | list if execute and load_relation(relation) else []) }}
{% endmacro %}
