{# Everything that each engine spells in its own way. duckdb/ and spark/ hold the spellings. #}

{% macro micros(timestamp) %}{{ return(adapter.dispatch('micros', 'landmark')(timestamp)) }}{% endmacro %}

{% macro from_micros(micros) %}{{ return(adapter.dispatch('from_micros', 'landmark')(micros)) }}{% endmacro %}

{% macro add_months(timestamp, count) %}{{ return(adapter.dispatch('add_months', 'landmark')(timestamp, count)) }}{% endmacro %}

{# A wall-clock time in `timezone`, in UTC, and the later instant if it came twice. The session's own zone plays no part. #}
{% macro to_utc(timestamp, timezone) %}
    {{ return(timestamp if timezone == 'UTC' else adapter.dispatch('to_utc', 'landmark')(timestamp, timezone)) }}
{% endmacro %}

{# Ends a range frame over microseconds before the row's own instant. #}
{% macro just_before() %}{{ return(adapter.dispatch('just_before', 'landmark')()) }}{% endmacro %}

{# For a select list: one row for each element of an array, or for each whole number from 0 to `last`. #}
{% macro each_of(array) %}{{ return(adapter.dispatch('each_of', 'landmark')(array)) }}{% endmacro %}

{% macro count_up_to(last) %}{{ return(adapter.dispatch('count_up_to', 'landmark')('cast(' ~ last ~ ' as bigint)')) }}{% endmacro %}

{% macro uncollated(text) %}{{ return(adapter.dispatch('uncollated', 'landmark')(text)) }}{% endmacro %}

{% macro text_matches(text, pattern) %}{{ return(adapter.dispatch('text_matches', 'landmark')(text, pattern)) }}{% endmacro %}

{% macro text_replace(text, pattern, replacement) %}{{ return(adapter.dispatch('text_replace', 'landmark')(text, pattern, replacement)) }}{% endmacro %}

{# Text as a time, by the first of the planned patterns that fits. `form` says if they have an offset or a short year. #}
{% macro try_patterns(text, patterns, form={}) %}{{ return(adapter.dispatch('try_patterns', 'landmark')(text, patterns, form)) }}{% endmacro %}

{# The two conditions by which a `landmark_changed_rows` table computes only a part of its rows. Elsewhere both are true. #}
{% macro in_batch(key) %}{{ return(adapter.dispatch('in_batch', 'landmark')(key)) }}{% endmacro %}

{% macro is_pending(moment) %}{{ return(adapter.dispatch('is_pending', 'landmark')(moment)) }}{% endmacro %}
