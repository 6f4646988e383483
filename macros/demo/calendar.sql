{# The simulation counts fractional days from the shop's opening, Monday 2022-12-05. #}
{% macro demo_time(day) %}
    {{ return(landmark.from_micros('1670198400000000 + 1000000 * cast(floor(86400 * (' ~ day ~ ')) as bigint)')) }}
{% endmacro %}


{# The simulation runs 11 weeks past the demo's `landmark_now`, so that builds can step forward. #}
{% macro demo_weeks() %}{{ return(141) }}{% endmacro %}
