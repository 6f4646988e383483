{# Spark's spelling of the general SQL macros. #}

{% macro spark__escape_text(text) %}
    {{ return(text.replace('\\', '\\\\').replace("'", "\\'")) }}
{% endmacro %}


{% macro spark__micros(timestamp) -%}
    unix_micros(cast({{ timestamp }} as timestamp_ltz))
{%- endmacro %}


{# Spark's cast to a whole number cuts off where DuckDB's rounds. #}
{% macro spark__from_micros(micros) -%}
    cast(timestamp_micros(cast(bround({{ micros }}) as bigint)) as timestamp)
{%- endmacro %}


{# A sequence to a negative number would count down. #}
{% macro spark__count_up_to(last) -%}
    explode(case when {{ last }} >= 0 then sequence(0, {{ last }}) end)
{%- endmacro %}


{% macro spark__add_months(timestamp, count) -%}
    ({{ timestamp }} + make_ym_interval(0, {{ count }}))
{%- endmacro %}


{% macro spark__hex_to_bigint(digits) -%}
    cast(conv({{ digits }}, 16, 10) as bigint)
{%- endmacro %}


{% macro spark__each_of(array) -%}
    explode({{ array }})
{%- endmacro %}


{% macro spark__create_temporary_table(name, query) %}
    {% do adapter.create_temporary_table(name, query) %}
{% endmacro %}


{% macro spark__just_before() -%}
    1 preceding
{%- endmacro %}


{% macro spark__sha256(text) -%}
    sha2({{ text }}, 256)
{%- endmacro %}
