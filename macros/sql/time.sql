{# Times are UTC timestamps in tables, and whole microseconds since 1970 wherever they are added or bucketed. #}

{# A length of time in microseconds, as a Jinja number. #}
{% macro days(count=1) %}{{ return((count * 86400000000) | round | int) }}{% endmacro %}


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


{# With `start_of_time`, closes every interval that is open, so that no time condition has to allow for NULL. #}
{% macro end_of_time() %}timestamp '9000-01-01 00:00:00'{% endmacro %}


{% macro start_of_time() %}timestamp '1600-01-01 00:00:00'{% endmacro %}


{# The first whole hour at or after a time. #}
{% macro next_hour(timestamp) %}
    {{ return(landmark.from_micros(landmark.floor_micros(landmark.micros(timestamp) ~ ' + 3599999999', 3600000000))) }}
{% endmacro %}


{# A typed row that has only today's date. No snapshot may see it yet, but whoever draws an audience now must. Needs `clock`. #}
{% macro is_dated_today(typed) -%}
    {{ typed }}.is_known_at_day_end
    and {{ typed }}.available_at > clock.now_at and {{ typed }}.available_at <= {{ landmark.add_days('clock.now_at', 1) }}
{%- endmacro %}


{# Whole UTC days since 1970, and back to the start of such a day. #}
{% macro day_no(timestamp) -%}
    cast(floor({{ landmark.micros(timestamp) }} / {{ landmark.days() }}) as bigint)
{%- endmacro %}


{% macro day_start(day_no) %}
    {{ return(landmark.from_micros('cast(' ~ day_no ~ ' as bigint) * ' ~ landmark.days())) }}
{% endmacro %}
