{# On a target in another warehouse Landmark's models are switched off. A project that has not planned for that is told as it is parsed. #}
{% macro explain_other_target() %}
    {% set events = var('landmark_events', none) %}
    {% if target.type not in ['duckdb', 'sparksession'] and events and 'connection' not in events | string %}
        {% do exceptions.warn(
            "Landmark: nothing will be scored, since it computes in DuckDB or Spark and the target '" ~ target.name ~ "' is " ~ target.type
            ~ '. Add a DuckDB target, and give each input a `connection`, as docs/warehouses.md shows.'
        ) %}
    {% endif %}
{% endmacro %}


{# The plain spellings, which DuckDB alone has a reason to replace. #}
{% macro default__as_instant(instant) %}{{ instant }}{% endmacro %}
{% macro default__in_batch(key) %}true{% endmacro %}
{% macro default__is_pending(moment) %}true{% endmacro %}
{% macro default__just_before() %}1 preceding{% endmacro %}
{% macro default__stamp_in_utc(timestamp) %}{{ timestamp }}{% endmacro %}


{# In another warehouse dbt still wants a spelling of all that is dispatched. #}
{% macro default__add_months(timestamp, count) %}{% endmacro %}
{% macro default__count_up_to(last) %}{% endmacro %}
{% macro default__each_of(array) %}{% endmacro %}
{% macro default__escape_text(text) %}{% endmacro %}
{% macro default__from_micros(micros) %}{% endmacro %}
{% macro default__hex_to_bigint(digits) %}{% endmacro %}
{% macro default__micros(timestamp) %}{% endmacro %}
{% macro default__sha256(text) %}{% endmacro %}
{% macro default__text_matches(text, pattern) %}{% endmacro %}
{% macro default__text_replace(text, pattern, replacement) %}{% endmacro %}
{% macro default__to_utc(timestamp, timezone) %}{% endmacro %}
{% macro default__try_instant(text) %}{% endmacro %}
{% macro default__try_patterns(text, patterns, form) %}{% endmacro %}
{% macro default__uncollated(text) %}{% endmacro %}
