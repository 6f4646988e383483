{% macro duckdb__escape_text(text) %}{{ return(text.replace("'", "''")) }}{% endmacro %}

{% macro duckdb__micros(timestamp) %}epoch_us({{ timestamp }}){% endmacro %}

{% macro duckdb__from_micros(micros) %}make_timestamp(cast({{ micros }} as bigint)){% endmacro %}

{% macro duckdb__add_months(timestamp, count) %}({{ timestamp }} + to_months({{ count }})){% endmacro %}

{% macro duckdb__to_utc(timestamp, timezone) %}make_timestamp(epoch_us(timezone({{ landmark.literal(timezone) }}, {{ timestamp }}))){% endmacro %}

{# dbt-duckdb stamps a snapshot with the clock of the session's zone. #}
{% macro duckdb__stamp_in_utc(timestamp) %}make_timestamp(epoch_us(cast({{ timestamp }} as timestamptz))){% endmacro %}

{# The same as `1 preceding`, which DuckDB is several times slower to find in a long partition. #}
{% macro duckdb__just_before() %}current row exclude group{% endmacro %}

{% macro duckdb__each_of(array) %}unnest({{ array }}){% endmacro %}

{% macro duckdb__count_up_to(last) %}unnest(generate_series(0, {{ last }})){% endmacro %}

{% macro duckdb__hex_to_bigint(digits) %}cast('0x' || {{ digits }} as bigint){% endmacro %}

{% macro duckdb__sha256(text) %}sha256({{ text }}){% endmacro %}

{% macro duckdb__text_matches(text, pattern) %}regexp_matches({{ text }}, {{ landmark.literal(pattern) }}){% endmacro %}

{% macro duckdb__text_replace(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ landmark.literal(pattern) }}, {{ landmark.literal(replacement) }}, 'g')
{%- endmacro %}

{# A cast keeps the collation, and `collate` would only give it another. #}
{% macro duckdb__uncollated(text) %}decode(encode(cast({{ text }} as string))){% endmacro %}

{# An instant in nanoseconds has no `epoch_us`. #}
{% macro duckdb__as_instant(instant) %}cast({{ instant }} as timestamptz){% endmacro %}

{% macro duckdb__try_instant(text) %}try_cast({{ text }} as timestamptz){% endmacro %}

{% macro duckdb__try_patterns(text, patterns, form) -%}
    try_strptime({{ text }}, {{ ('[{}]' if patterns | length > 1 else '{}').format(landmark.literals(patterns)) }})
{%- endmacro %}

{# A range and not a remainder, which DuckDB would not test until it had read every column. #}
{% macro duckdb__in_batch(key) -%}
    (
        getvariable('landmark_batch') is null
        or {{ key if key.endswith('as_of') else "hash({}, 'batch')".format(key) }}
            between getvariable('landmark_batch')[1] and getvariable('landmark_batch')[2]
    )
{%- endmacro %}

{% macro duckdb__is_pending(moment) -%}
    (getvariable('landmark_kept_through') is null or {{ moment }} is null or {{ moment }} > getvariable('landmark_kept_through'))
{%- endmacro %}
