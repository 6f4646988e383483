{% macro spark__escape_text(text) %}{{ return(text.replace('\\', '\\\\').replace("'", "\\'")) }}{% endmacro %}

{% macro spark__micros(timestamp) %}unix_micros(cast({{ timestamp }} as timestamp_ltz)){% endmacro %}

{# Spark's cast to a whole number cuts off where DuckDB's rounds. #}
{% macro spark__from_micros(micros) %}cast(timestamp_micros(cast(bround({{ micros }}) as bigint)) as timestamp){% endmacro %}

{% macro spark__add_months(timestamp, count) %}({{ timestamp }} + make_ym_interval(0, {{ count }})){% endmacro %}

{# Where the clocks go back and a time comes twice, Spark would take the first. #}
{% macro spark__to_utc(timestamp, timezone) -%}
    {%- set zone = landmark.literal(timezone) -%}
    transform(array({{ timestamp }}), wall -> greatest(
        convert_timezone({{ zone }}, 'UTC', wall),
        convert_timezone({{ zone }}, 'UTC', wall + interval 1 hour) - interval 1 hour
    ))[0]
{%- endmacro %}

{% macro spark__each_of(array) %}explode({{ array }}){% endmacro %}

{# A sequence to a negative number would count down. #}
{% macro spark__count_up_to(last) %}explode(case when {{ last }} >= 0 then sequence(0, {{ last }}) end){% endmacro %}

{% macro spark__hex_to_bigint(digits) %}cast(conv({{ digits }}, 16, 10) as bigint){% endmacro %}

{% macro spark__sha256(text) %}sha2({{ text }}, 256){% endmacro %}

{% macro spark__uncollated(text) %}cast({{ text }} as string){% endmacro %}

{% macro spark__text_matches(text, pattern) %}regexp_like({{ text }}, {{ landmark.literal(pattern) }}){% endmacro %}

{% macro spark__text_replace(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ landmark.literal(pattern) }}, {{ landmark.literal(replacement.replace('\\', '$')) }})
{%- endmacro %}

{# Spark reads an offset only after seconds. #}
{% macro spark__try_instant(text) -%}
    try_cast({{ landmark.text_replace(text, '([T ][0-9]+:[0-9]+)([-+])', '\\1:00\\2') }} as timestamp_ltz)
{%- endmacro %}

{# A time with an offset is read as an instant; the session's zone is UTC. #}
{% macro spark__try_patterns(text, patterns, form) -%}
    aggregate(
        array({{ landmark.literals(patterns) }}),
        cast(null as timestamp),
        (parsed_at, java_pattern) -> coalesce(parsed_at, {% if form.has_offset -%}
            cast(to_timestamp_ltz({{ text }}, java_pattern) as timestamp)
        {%- else -%}
            try_to_timestamp({{ text }}, java_pattern)
        {%- endif %})
        {#- Java puts every two-digit year after 2000, and strptime those from 69 on before it. #}
        {%- if form.has_short_year %},
        parsed_at -> case when year(parsed_at) >= 2069 then parsed_at - interval 100 years else parsed_at end
        {%- endif %}
    )
{%- endmacro %}
