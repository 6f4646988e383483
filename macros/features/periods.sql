{#
    The ledger's clock. A fact counts for a snapshot where `enters_us < as_of_us <= leaves_us`, which restates
    `event_time < as_of and known_from <= as_of < known_until` with the same two comparisons for every rule.
#}
{% macro enters_us(event_time, known_from) -%}
    greatest({{ landmark.micros(event_time) }}, {{ landmark.micros(known_from) }} - 1)
{%- endmacro %}


{% macro leaves_us(known_until) %}({{ landmark.micros(known_until) }} - 1){% endmacro %}


{% macro period_start(micros, period) %}
    {{ return(micros if period.step_us == 1 else landmark.floor_micros(micros, period.step_us)) }}
{% endmacro %}
