{# Times are UTC timestamps in tables, and whole microseconds since 1970 wherever they are added or bucketed. #}

{% macro micros(timestamp) %}
    {{ return(adapter.dispatch('micros', 'landmark')(timestamp)) }}
{% endmacro %}

{% macro default__micros(timestamp) -%}
    epoch_us({{ timestamp }})
{%- endmacro %}


{% macro from_micros(micros) %}
    {{ return(adapter.dispatch('from_micros', 'landmark')(micros)) }}
{% endmacro %}

{% macro default__from_micros(micros) -%}
    make_timestamp(cast({{ micros }} as bigint))
{%- endmacro %}


{# A length of time in microseconds, as a Jinja number. #}
{% macro days(count=1) %}
    {{ return((count * 86400000000) | round | int) }}
{% endmacro %}


{# Rounds microseconds down to a multiple of `step`, counted from a Monday midnight (1 January of year 1). #}
{% macro floor_micros(micros, step) -%}
    ({{ micros }} - ({{ micros }} + 62135596800000000) % {{ step }})
{%- endmacro %}


{% macro add_days(timestamp, count) %}
    {{ return(landmark.from_micros(landmark.micros(timestamp) ~ ' + ' ~ count ~ ' * ' ~ landmark.days())) }}
{% endmacro %}


{% macro days_between(earlier, later) -%}
    (cast({{ landmark.micros(later) }} - {{ landmark.micros(earlier) }} as double) / {{ landmark.days() }})
{%- endmacro %}


{# Closes every interval that is still open, so that no time condition has to allow for NULL. #}
{% macro end_of_time() -%}
    timestamp '9000-01-01 00:00:00'
{%- endmacro %}


{# The whole numbers from 0 to `last`, one row each; for a select list. #}
{% macro count_up_to(last) %}
    {{ return(adapter.dispatch('count_up_to', 'landmark')('cast(' ~ last ~ ' as bigint)')) }}
{% endmacro %}

{% macro default__count_up_to(last) -%}
    unnest(generate_series(0, {{ last }}))
{%- endmacro %}


{% macro add_months(timestamp, count) %}
    {{ return(adapter.dispatch('add_months', 'landmark')(timestamp, count)) }}
{% endmacro %}

{% macro default__add_months(timestamp, count) -%}
    ({{ timestamp }} + to_months({{ count }}))
{%- endmacro %}


{# The first whole hour at or after a time. #}
{% macro next_hour(timestamp) %}
    {{ return(landmark.from_micros(landmark.floor_micros(landmark.micros(timestamp) ~ ' + 3599999999', 3600000000))) }}
{% endmacro %}


{# Ends a range frame over microseconds before the row's own instant. #}
{% macro just_before() %}
    {{ return(adapter.dispatch('just_before', 'landmark')()) }}
{% endmacro %}

{# The same as `1 preceding`, which DuckDB is several times slower to find in a long partition. #}
{% macro default__just_before() -%}
    current row exclude group
{%- endmacro %}
