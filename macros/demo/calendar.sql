{# The simulation counts fractional days from the shop's opening, Monday 2022-12-05. #}
{% macro demo_time(day) %}
    {{ return(landmark.from_micros('1670198400000000 + 1000000 * cast(floor(86400 * (' ~ day ~ ')) as bigint)')) }}
{% endmacro %}


{# The demo's default `landmark_now`: 130 weeks after the opening. #}
{% macro demo_now() %}
    {{ return('2025-06-02 06:00:00') }}
{% endmacro %}


{# The simulation runs 11 weeks past that, so that builds can step forward. #}
{% macro demo_weeks() %}
    {{ return(141) }}
{% endmacro %}
