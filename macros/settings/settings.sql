{# Every setting with its default. A project overrides one with the var `landmark_<name>`. #}
{% macro setting_defaults() %}
    {% set defaults = {'dataset': 'demo' if landmark.is_demo() else 'main', 'dbt_utils': false} %}
    {% for area in ['input', 'snapshot', 'model', 'campaign', 'alert'] %}
        {% if (area ~ '_defaults') in landmark %}
            {% do defaults.update(landmark[area ~ '_defaults']()) %}
        {% endif %}
    {% endfor %}
    {{ return(defaults) }}
{% endmacro %}


{% macro setting(name) %}
    {{ return(var('landmark_' ~ name, landmark.setting_defaults()[name])) }}
{% endmacro %}


{% macro version() %}
    {{ return('0.1.0') }}
{% endmacro %}


{# The demo runs only in Landmark's own checkout, and only until events are given. #}
{% macro is_demo() %}
    {{ return(project_name == 'landmark' and var('landmark_events', none) is none) }}
{% endmacro %}
