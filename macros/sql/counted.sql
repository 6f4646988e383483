{# A count with its noun, for a message: "1 customer", "2 customers". #}
{% macro counted(count, noun) -%}
    concat({{ count }}, ' {{ noun }}', case when {{ count }} = 1 then '' else 's' end)
{%- endmacro %}
