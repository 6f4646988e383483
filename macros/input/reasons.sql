{# Each rule, its reason in words, and its condition over a source's `raw_` and typed columns. The first that holds is recorded. #}
{% macro exclusion_rules(source, plan) %}
    {% set contract = source.contract %}
    {% set rules = [('retraction', 'a later version that fails `where`', 'is_retraction')] %}
    {% set is_nobody = 'customer_id is null and visitor_id is null' if source.input == 'events' else 'customer_id is null' %}
    {% for name, ids in source.ids.items() if ids.placeholders and name in ['customer_id', 'visitor_id'] %}
        {% set is_placeholder = landmark.is_placeholder(landmark.read_column(dict(source.checked[name], sql='raw_' ~ name), source), ids) %}
        {% do rules.append(('placeholder', 'placeholder ' ~ name, (is_nobody ~ ' and ' if source.input == 'events' else '') ~ is_placeholder)) %}
    {% endfor %}
    {% do rules.append(('no_customer', 'no customer_id', is_nobody)) if 'customer_id' in contract.columns %}

    {% for name, column in source.checked.items() %}
        {% set raw = dict(column, sql='raw_' ~ name) %}
        {% set is_present = (landmark.present_text(raw, source) if column.family == 'text' else raw.sql) ~ ' is not null' %}
        {% if column.kind == 'time' and column.family not in ['time', 'instant'] %}
            {% set is_zero_date = 'cast(' ~ raw.sql ~ " as string) like '0000-00-00%'" %}
            {% do rules.append(('unreadable_time', 'unreadable ' ~ name, 'written_{} is null and {} and not {}'.format(name, is_present, is_zero_date))) %}
        {% elif column.kind in ['number', 'double'] %}
            {% do rules.append(('not_finite', (column.name or name) ~ ' is not a finite number', adapter.quote(name) ~ ' is null and ' ~ is_present)) %}
        {% elif name in ['customer_id', 'visitor_id', 'event_id', 'order_id', 'episode_id'] and column.family in ['text', 'fraction'] %}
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
    {% do rules.append(('future', 'dated in the future', arrived_from ~ ' > /* nightly */ ' ~ plan.real_horizon ~ ' /* end */')) %}
    {{ return(rules) }}
{% endmacro %}


{# A spreadsheet's 1.23457E+11, a double past 2^53 or a float from 2^24 on: different ids may have become one. #}
{% macro is_rounded_id(column) -%}
    {%- if column.family == 'text' -%}
        {{ column.sql }} like '%+%' and {{ landmark.text_matches(column.sql, '^[0-9][.,][0-9]+[eE][+][0-9]+$') }}
    {%- else -%}
        abs(cast({{ column.sql }} as double)) > case lower(typeof({{ column.sql }})) when 'double' then 9007199254740992 when 'float' then 16777215 end
    {%- endif -%}
{%- endmacro %}


{# For `landmark check`: words for what was read into a row beyond what it says. #}
{% macro readings(source) -%}
    concat_ws(
        ' ',
        case when is_date_{{ source.contract.time }} then 'date' end
        {%- if source.input == 'events' %},
        case when last_available_at < first_event_time then 'skew' end
        {%- endif %}
        {%- if source.input == 'episodes' and 'ended_at' in source.checked %},
        case when ended_at is null and (written_ended_at is not null or cast(raw_ended_at as string) like '0000-00-00%') then 'no_end' end
        {%- endif %}
        {%- if 'customer_id' in source.checked %},
        case when customer_id <> written_customer_id then 'email' end
        {%- endif %}
    )
{%- endmacro %}
