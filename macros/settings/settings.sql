{# Every setting with its default. A project overrides one with the var `landmark_<name>`. #}
{% macro setting_defaults() %}
    {% set defaults = {'dataset': 'main', 'dbt_utils': false, 'accept': none} %}
    {% for area in ['input', 'snapshot', 'model', 'campaign', 'alert'] %}
        {% do defaults.update(landmark[area ~ '_defaults']()) %}
    {% endfor %}
    {{ return(defaults) }}
{% endmacro %}


{% macro setting(name) %}
    {#- Simulated scores must not enter a real dataset's history, whatever the var says. #}
    {% if name == 'dataset' and landmark.is_demo() %}
        {{ return('demo') }}
    {% endif %}
    {{ return(var('landmark_' ~ name, landmark.setting_defaults()[name])) }}
{% endmacro %}


{% macro version() %}
    {{ return('0.1.0') }}
{% endmacro %}


{# The demo runs only in Landmark's own checkout, and only until events are given. #}
{% macro is_demo() %}
    {{ return(project_name == 'landmark' and var('landmark_events', none) is none) }}
{% endmacro %}
