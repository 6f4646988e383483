{# A number with an optional grouping mark. The first group never starts with 0, so 0.125 has one reading. #}
{% macro number_pattern(decimal_separator) %}
    {% set group = ',' if decimal_separator == '.' else '[.]' %}
    {{ return(
        '^[-+]?([0-9]*|[1-9][0-9]{0,2}(' ~ group ~ '[0-9]{2,3})*' ~ group ~ '[0-9]{3})'
        ~ '([' ~ decimal_separator ~ '][0-9]*)?([eE][-+]?[0-9]+)?$'
    ) }}
{% endmacro %}


{#
    Settles how a source writes numbers and dates as text, from all of its values, and refuses to guess where they
    allow two readings. Adds `decimal_separator` and `time_format`. A source whose columns are typed is not read.
#}
{% macro settle_notation(source) %}
    {% set texts = (source.mapped.values() | list + source.numbers.values() | list)
        | rejectattr('is_expression') | selectattr('family', 'eq', 'text') | list %}
    {% set numbers = texts | selectattr('kind', 'in', ['number', 'double']) | list %}
    {% set times = [] if source.time_format else texts | selectattr('kind', 'eq', 'time') | list %}
    {% set fields = source.fields.values() | list if source.delimiter and source.input == 'episodes' else [] %}
    {% if not (numbers or times or fields) %}
        {{ return(none) }}
    {% endif %}

    {% set query %}
        select
            {% for column in numbers + fields %}
            {% set text = 'n' ~ loop.index %}
            {% set is_point = landmark.text_matches(text, landmark.number_pattern('.')) %}
            {% set is_comma = landmark.text_matches(text, landmark.number_pattern(',')) %}
            count(*) filter (where {{ is_point }} and not {{ is_comma }}) as {{ text }}_point,
            count(*) filter (where {{ is_comma }} and not {{ is_point }}) as {{ text }}_comma,
            min({{ text }}) filter (where {{ is_point }} and {{ is_comma }} and {{ landmark.text_matches(text, '[.,]') }}) as {{ text }}_either,
            count(*) filter (where not ({{ is_point }} or {{ is_comma }}) or {{ landmark.text_matches(text, '^0[0-9]') }}) as {{ text }}_other,
            {% endfor %}
            {% for column in times %}
            {% set text = 't' ~ loop.index %}
            min({{ text }}) filter (where {{ landmark.text_matches(text, '^(1[3-9]|[23][0-9])[-/.](0?[1-9]|1[0-2])[-/.][0-9]{4}') }}) as {{ text }}_dmy,
            min({{ text }}) filter (where {{ landmark.text_matches(text, '^(0?[1-9]|1[0-2])[-/.](1[3-9]|[23][0-9])[-/.][0-9]{4}') }}) as {{ text }}_mdy,
            max({{ text }}) filter (where {{ landmark.text_matches(text, '^[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}') }}) as {{ text }}_either,
            {% endfor %}
            count(*) as row_count
        from (
            select
                {% for column in numbers + fields %}{{ landmark.bare_number(landmark.present_text(column)) }} as n{{ loop.index }}, {% endfor %}
                {% for column in times %}trim({{ column.sql }}) as t{{ loop.index }}, {% endfor %}
                1 as one
            from {{ source.reader }}
        ) as texts
    {% endset %}
    {% set seen = run_query(query).rows[0] %}

    {% set tally = namespace(point=0, comma=0, either=none) %}
    {% for column in numbers + fields %}
        {% set prefix = 'n' ~ loop.index %}
        {% if column.kind == 'text' and not seen[prefix ~ '_other'] %}
            {% do column.update(kind='double') %}
        {% endif %}
        {% if column.kind != 'text' %}
            {% set tally.point = tally.point + seen[prefix ~ '_point'] %}
            {% set tally.comma = tally.comma + seen[prefix ~ '_comma'] %}
            {% set tally.either = tally.either or seen[prefix ~ '_either'] %}
        {% endif %}
    {% endfor %}
    {% if not source.decimal_separator %}
        {% set is_plain = not tally.point and not tally.comma and ',' not in (tally.either or '') and source.get('delimiter', ',') == ',' %}
        {% if tally.either and (tally.point > 0) == (tally.comma > 0) and not is_plain %}
            {% do landmark.fail(
                source.place ~ " holds numbers such as '" ~ tally.either ~ "', which could have decimals or thousands. "
                ~ 'Beside `from`, set decimal_separator: "." or decimal_separator: ",".'
            ) %}
        {% endif %}
        {% do source.update(decimal_separator=',' if tally.comma > tally.point else '.') %}
    {% endif %}

    {% set dates = {} %}
    {% for number in range(1, times | length + 1) %}
        {% for order in ['dmy', 'mdy', 'either'] if seen['t' ~ number ~ '_' ~ order] %}
            {% do dates.setdefault(order, seen['t' ~ number ~ '_' ~ order]) %}
        {% endfor %}
    {% endfor %}
    {% if dates and ('dmy' in dates) == ('mdy' in dates) %}
        {% do landmark.fail(
            source.place ~ ' holds dates such as '
            ~ ("'" ~ dates.dmy ~ "' and '" ~ dates.mdy ~ "'" if dates.dmy else "'" ~ dates.either ~ "'")
            ~ ', which could put the day or the month first. Beside `from`, set time_format: day_first or time_format: month_first.'
        ) %}
    {% elif dates %}
        {% do source.update(time_format='day_first' if dates.dmy else 'month_first') %}
    {% endif %}
{% endmacro %}
