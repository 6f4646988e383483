{# A source's column as its kind. What cannot be read becomes NULL, and a typed column never passes through text. #}
{% macro read_column(column, source) %}
    {% if column.kind == 'time' %}
        {{ return(landmark.read_time(column, source)) }}
    {% elif column.kind in ['number', 'double'] %}
        {{ return(landmark.read_number(column, source)) }}
    {% elif column.kind == 'name' %}
        {% set untabbed = dict(column, sql='replace(' ~ column.sql ~ ", chr(9), ' ')") if column.family == 'text' else column %}
        {{ return('lower(' ~ landmark.read_text(untabbed) ~ ')') }}
    {% elif column.kind == 'id' and column.family == 'text' %}
        {{ return(landmark.read_id(column, source)) }}
    {% endif %}
    {{ return(landmark.read_text(column)) }}
{% endmacro %}


{% macro read_text(column) -%}
    {%- if column.family == 'integer' -%}
        cast({{ column.sql }} as string)
    {%- elif column.family == 'fraction' -%}
        case
            when {{ column.sql }} = floor({{ column.sql }}) then cast(try_cast({{ column.sql }} as decimal(38, 0)) as string)
            else cast({{ column.sql }} as string)
        end
    {%- else -%}
        nullif({{ landmark.trimmed(column.sql) }}, '')
    {%- endif -%}
{%- endmacro %}


{# Without the spaces, tabs, line ends and invisible marks at either end. Most values have none, and skip the search. #}
{% macro trimmed(value) -%}
    {%- set text, blanks = 'cast(' ~ value ~ ' as string)', '[\\s\u00a0\u200b\u202f\u3000\ufeff]+' -%}
    case
        when ascii({{ text }}) between 33 and 126 and ascii(right({{ text }}, 1)) between 33 and 126 then {{ text }}
        else {{ landmark.text_replace('trim(' ~ text ~ ')', '^' ~ blanks ~ '|' ~ blanks ~ '$', '') }}
    end
{%- endmacro %}


{# Trimmed text, or NULL where an export wrote its word for "nothing". #}
{% macro present_text(column, source) -%}
    {%- set text = landmark.trimmed(column.sql) -%}
    case when {{ text }} not in ({{ landmark.literals(source.missing_words + (['NaN', 'nan'] if column.kind == 'id' else [])) }}) then {{ text }} end
{%- endmacro %}


{# 12345.0 is 12345, but 12.000 may be twelve thousand, and so stays as it is. #}
{% macro read_id(column, source) -%}
    case
        when ({{ column.sql }} like '%.0%' or {{ column.sql }} like '%,0%') and {{ landmark.text_matches(landmark.trimmed(column.sql), '^-?[0-9]+[.,](0|00|0000+)$') }}
            then {{ landmark.text_replace(landmark.trimmed(column.sql), '[.,]0+$', '') }}
        else {{ landmark.present_text(column, source) }}
    end
{%- endmacro %}


{# An id that has been read, under its plan: NULL for a placeholder, and a UUID in the one case that was chosen. #}
{% macro settled_id(id, ids) %}
    {% set is_uuid = landmark.text_matches(id, '^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$') if ids and ids.uuid_case %}
    {% set cases = [
        'when ' ~ landmark.is_placeholder(id, ids) ~ ' then null' if ids and ids.placeholders,
        'when {} then {}({})'.format(is_uuid, ids.uuid_case, id) if is_uuid,
    ] | select | join(' ') %}
    {{ return('case {} else {} end'.format(cases, id) if cases else id) }}
{% endmacro %}


{% macro is_placeholder(id, ids) -%}
    lower({{ id }}) in ({{ landmark.literals(ids.placeholders) }})
{%- endmacro %}


{# Currency signs and spaces are dropped, and (12.50), 12.50- and a typographic minus are -12.50. #}
{% macro read_number(column, source) -%}
    {%- set type, numerals = source.sql_types[column.kind], source.numerals -%}
    {%- if column.family == 'text' -%}
        {%- set signed = landmark.text_replace(landmark.present_text(column, source), numerals.negative, '-\\1\\2\\3') -%}
        {%- set text = landmark.text_replace(signed, numerals.ornaments, '') -%}
        case when {{ landmark.text_matches(text, numerals.pattern) }}
            then try_cast(replace(replace({{ text }}, '{{ numerals.group_mark }}', ''), ',', '.') as {{ type }})
        end
    {%- elif column.family == 'fraction' and type == 'double' -%}
        case when abs(cast({{ column.sql }} as double)) < 1e300 then cast({{ column.sql }} as double) end
    {%- else -%}
        try_cast({{ column.sql }} as {{ type }})
    {%- endif -%}
{%- endmacro %}
