{# Whole UTC days since 1970, and back to the start of such a day. #}
{% macro day_no(timestamp) -%}
    cast(floor({{ landmark.micros(timestamp) }} / {{ landmark.days() }}) as bigint)
{%- endmacro %}


{% macro day_start(day_no) %}
    {{ return(landmark.from_micros('cast(' ~ day_no ~ ' as bigint) * ' ~ landmark.days())) }}
{% endmacro %}
