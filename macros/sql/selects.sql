{# The SQL condition for a planned selection of events: {events, where}. #}
{% macro selects(selection, table='events') -%}
    {{ table }}.event_type in ({{ landmark.literals(selection.events) }})
    {%- for condition in selection.where %}
        {%- set column = table ~ '.' ~ adapter.quote(condition.column) %}
        {%- if condition.one_of is not none %} and {{ column }} in ({{ landmark.literals(condition.one_of) }}){% endif %}
        {%- if condition.min is not none %} and {{ column }} >= {{ condition.min }}{% endif %}
        {%- if condition.max is not none %} and {{ column }} <= {{ condition.max }}{% endif %}
    {%- endfor %}
{%- endmacro %}
