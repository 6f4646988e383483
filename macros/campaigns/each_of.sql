{# One row for each element of an array; for a select list. #}
{% macro each_of(array) %}
    {{ return(adapter.dispatch('each_of', 'landmark')(array)) }}
{% endmacro %}

{% macro default__each_of(array) -%}
    unnest({{ array }})
{%- endmacro %}
