{#
    The ledger's clock. A fact counts for a snapshot where `enters_us < as_of_us <= leaves_us`, which restates
    `event_time < as_of and known_from <= as_of < known_until` with the same two comparisons for every rule.
#}
{% macro enters_us(event_time, known_from) -%}
    greatest({{ landmark.micros(event_time) }}, {{ landmark.micros(known_from) }} - 1)
{%- endmacro %}


{% macro leaves_us(known_until) -%}
    ({{ landmark.micros(known_until) }} - 1)
{%- endmacro %}


{#
    The longest period that has every snapshot on a boundary, so that rounding a time down to it changes no
    result. It is regular where all tasks share one grid of that period.
#}
{% macro period() %}
    {% set tasks = landmark.tasks() %}
    {% if tasks | rejectattr('decided', 'eq', 'grid') | list %}
        {{ return({'step_us': 1, 'is_regular': false}) }}
    {% endif %}
    {% set grids = tasks | map(attribute='grids') | sum(start=[]) %}
    {% set steps = grids | map(attribute='step_us') | unique | sort %}
    {% set dividing = [] %}
    {% for step in [steps[0], landmark.days(), 3600000000] %}
        {% set remainders = [] %}
        {% for other in steps %}
            {% do remainders.append(other % step) %}
        {% endfor %}
        {% do dividing.append(step) if remainders | max == 0 %}
    {% endfor %}
    {{ return({
        'step_us': dividing[0],
        'is_regular': steps | length == 1 and not grids | selectattr('is_monthly') | list,
    }) }}
{% endmacro %}


{% macro period_start(micros, period) %}
    {{ return(micros if period.step_us == 1 else landmark.floor_micros(micros, period.step_us)) }}
{% endmacro %}
