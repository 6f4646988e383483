{# dbt-spark's own ignores the order. #}
{% macro sparksession__listagg(measure, delimiter_text, order_by_clause, limit_num) -%}
    {%- set order = 'within group (' ~ order_by_clause ~ ')' if order_by_clause else '' -%}
    {%- if limit_num -%}
        array_join(slice(split(listagg({{ measure }}, chr(0)) {{ order }}, chr(0)), 1, {{ limit_num }}), {{ delimiter_text }})
    {%- else -%}
        listagg({{ measure }}, {{ delimiter_text }}) {{ order }}
    {%- endif -%}
{%- endmacro %}
