{#
    The share of a group's `size` rows that have a lower `value`, with ties counted as half. NULL is the highest value.
    It is made of whole numbers, so the order in which the rows come cannot change it.
#}
{% macro standing(value, group, size) -%}
    {%- set order = 'partition by ' ~ group ~ ' order by ' ~ value ~ ' nulls last' -%}
    cast(rank() over ({{ order }}) - 1 + count(*) over ({{ order }}) as double) / (2 * {{ size }})
{%- endmacro %}
