{#
    What the ledger has to add up for these features. A stream is a selection of events in one unit; a total is
    one running figure of some streams. Features that need the same stream or total share it.

    A stream's `days` is the longest window over it, or none if its older facts are needed too.
#}
{% macro ledger_plan(features) %}
    {% set aggregates = landmark.aggregates() %}
    {% set streams, totals, formulas = {}, {}, {} %}
    {% for feature in features if 'agg' in feature %}
        {% set aggregate = aggregates[feature.agg] %}
        {#- Plain events add up across types, so each type is read once for all the features that name it. #}
        {% set by_type = [] %}
        {% for type in feature.events %}
            {% set column = feature.column if aggregate.unit == 'event' else 'value' %}
            {% do by_type.append(landmark.plan_stream(streams, 'event', [type], feature.where, column, none)) %}
        {% endfor %}
        {% set numbers = by_type if aggregate.unit == 'event' else [landmark.plan_stream(
            streams, aggregate.unit, feature.events, feature.where, feature.column, none if aggregate.unit == 'gap' else feature.days
        )] %}
        {#- A build may leave a stream's old facts out, but never those of `by_type`. Taking the latest arrival from these
            too keeps feature_max_available_at the same, wherever the build's snapshots start. #}
        {% do landmark.plan_total(totals, by_type, 'known', none) %}

        {% set names = {} %}
        {% for stat in modules.re.findall('{(\\w+)}', aggregate.formula) %}
            {% do names.update({stat: 'totals.' ~ landmark.plan_total(totals, numbers, stat, feature.days)}) %}
        {% endfor %}
        {% do formulas.update({feature.name: aggregate.formula.format(**names)}) %}
    {% endfor %}
    {{ return({'streams': streams.values() | list, 'totals': totals.values() | list, 'formulas': formulas}) }}
{% endmacro %}


{# Finds or adds a stream, and returns its number. #}
{% macro plan_stream(streams, unit, events, where, column, days) %}
    {% set selection = {'unit': unit, 'events': events, 'where': where, 'column': column} %}
    {% set stream = streams.setdefault(selection | string, dict(selection, stream_no=streams | length + 1, days=days)) %}
    {% do stream.update(days=[stream.days, days] | max if stream.days and days else none) %}
    {{ return(stream.stream_no) }}
{% endmacro %}


{# Finds or adds a total, and returns its name. #}
{% macro plan_total(totals, stream_numbers, stat, days) %}
    {% set total = {'streams': stream_numbers | sort, 'stat': stat, 'days': days} %}
    {{ return(totals.setdefault(total | string, dict(total, name=stat ~ '_' ~ (totals | length + 1))).name) }}
{% endmacro %}
