{# Each rule, its reason in words, and its condition over a source's `raw_` and typed columns. The first that holds is recorded. #}
{% macro exclusion_rules(source, plan) %}
    {% set contract = source.contract %}
    {% set rules = [('retraction', 'a later version that fails `where`', 'is_retraction')] + ([
        ('no_customer', 'no customer_id', 'customer_id is null' ~ (' and visitor_id is null' if source.input == 'events' else ''))
    ] if 'customer_id' in contract.columns else []) %}

    {% for name, column in source.checked.items() %}
        {% set raw = dict(column, sql='raw_' ~ name) %}
        {% set is_present = (landmark.present_text(raw, source) if column.family == 'text' else raw.sql) ~ ' is not null' %}
        {% if column.kind == 'time' and column.family not in ['time', 'instant'] %}
            {% set is_zero_date = 'cast(' ~ raw.sql ~ " as string) like '0000-00-00%'" %}
            {% do rules.append(('unreadable_time', 'unreadable ' ~ name, 'written_{} is null and {} and not {}'.format(name, is_present, is_zero_date))) %}
        {% elif column.kind in ['number', 'double'] %}
            {% do rules.append(('not_finite', (column.name or name) ~ ' is not a finite number', adapter.quote(name) ~ ' is null and ' ~ is_present)) %}
        {% elif name in ['customer_id', 'event_id', 'order_id'] and column.family in ['text', 'fraction'] %}
            {% do rules.append(('lost_digits', name ~ ' has lost digits', landmark.is_rounded_id(raw))) %}
        {% endif %}
        {% if name in contract.required and name not in ['customer_id', 'value'] %}
            {% do rules.append(('missing', 'no ' ~ name, name ~ ' is null')) %}
        {% endif %}
    {% endfor %}

    {% if source.input in ['events', 'episodes'] %}
        {% do rules.append((
            'impossible_time', 'impossible ' ~ contract.time, contract.time ~ " not between timestamp '1971-01-01' and timestamp '2200-01-01'"
        )) %}
    {% endif %}
    {% do rules.extend([
        ('undecided', '`where` is neither true nor false', 'is_wanted is null'),
        ('contested', 'a version with the same arrival fails `where`', 'is_contested'),
    ]) %}
    {% if source.input == 'events' %}
        {# Clocks differ by seconds or minutes, and zones by an hour or more. #}
        {% set lead_days = landmark.days_between('available_at', 'first_event_time') %}
        {% set purchases = landmark.literals(plan.purchase_types) %}
        {% do rules.extend([
            ('arrived_early', 'available before it happened', lead_days ~ ' * 24 > 0.75'),
            ('negative', 'negative purchase', '(value < 0 or quantity < 0) and event_type in (' ~ purchases ~ ')'),
        ]) %}
    {% elif source.input == 'episodes' %}
        {% do rules.append(('ends_early', 'ends before it starts', 'ended_at is not null and last_ended_at < first_started_at')) %}
    {% endif %}
    {% set arrived_from = landmark.add_days('arrived_at', '-cast(is_known_at_day_end as int)') %}
    {% do rules.append(('future', 'dated in the future', arrived_from ~ ' > ' ~ plan.real_horizon)) %}
    {{ return(rules) }}
{% endmacro %}


{# A spreadsheet's 1.23457E+11, or a float past 2^53: different ids may have become one. #}
{% macro is_rounded_id(column) -%}
    {%- if column.family == 'text' -%}
        {{ column.sql }} like '%+%' and {{ landmark.text_matches(column.sql, '^[0-9][.,][0-9]+[eE][+][0-9]+$') }}
    {%- else -%}
        lower(typeof({{ column.sql }})) = 'double' and abs({{ column.sql }}) > 9007199254740992
    {%- endif -%}
{%- endmacro %}
