{# Any value as a SQL literal. Users' text reaches SQL through this macro only. #}
{% macro literal(value) %}
    {{ return(
        'null' if value is none
        else value | string | lower if value is boolean or value is number
        else "'" ~ adapter.dispatch('escape_text', 'landmark')(value | string) ~ "'"
    ) }}
{% endmacro %}


{# A name of the user's own, such as a file's column, which may hold the quote itself. #}
{% macro quote_name(name) %}
    {% set mark = adapter.quote('')[0] %}
    {{ return(mark ~ name | string | replace(mark, mark ~ mark) ~ mark) }}
{% endmacro %}


{# The inside of an `in (...)`; an empty list matches nothing. #}
{% macro literals(values) %}
    {% set rendered = [] %}
    {% for value in values %}
        {% do rendered.append(landmark.literal(value)) %}
    {% endfor %}
    {{ return(rendered | join(', ') or 'null') }}
{% endmacro %}


{# A select of `rows` (mappings), typed by `columns` (name to SQL type). No rows give a typed, empty result. #}
{% macro inline_rows(columns, rows) -%}
    select
        {%- for name, type in columns.items() %}
        cast(c{{ loop.index }} as {{ type }}) as {{ adapter.quote(name) }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        values
        {%- for row in rows or [{}] %}
        ({% for name in columns %}{{ landmark.literal(row.get(name)) }}{{ ', ' if not loop.last }}{% endfor %})
        {{- ',' if not loop.last }}
        {%- endfor %}
    ) as inline_rows ({% for name in columns %}c{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %})
    {{- ' where false' if not rows }}
{%- endmacro %}
