{% macro alert_defaults() %}
    {{ return({
        'expectations': {},
        'expectation_rows': 20000,
        'stale_hours': none,
    }) }}
{% endmacro %}


{% macro check_alert_settings() %}
    {% set suites = landmark.setting('expectations') %}
    {% do landmark.check_keys(suites, ['events', 'attributes', 'episodes', 'features', 'scores'], 'landmark_expectations') %}
    {% for suite, declarations in suites.items() %}
        {% set place = 'landmark_expectations.' ~ suite %}
        {% if declarations is mapping or declarations is string or declarations is not sequence %}
            {% do landmark.fail(place ~ ' must be a list. Start each expectation with a dash.') %}
        {% endif %}
        {% for declaration in declarations %}
            {% if declaration is not mapping or declaration.type is not string %}
                {% do landmark.fail(
                    'Each entry of ' ~ place ~ ' needs a type, as in {type: expect_column_values_to_not_be_null, column: value}.'
                ) %}
            {% endif %}
            {% do landmark.check_choice(declaration.get('severity', 'warning'), ['warning', 'error'], 'A severity in ' ~ place) %}
            {% if 'task' in declaration and suite != 'scores' %}
                {% do landmark.fail(place ~ ' is shared by all tasks. Only an expectation of scores takes a task.') %}
            {% elif 'task' in declaration %}
                {% do landmark.check_choice(declaration.task, landmark.tasks() | map(attribute='name') | list, 'A task in ' ~ place) %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% do landmark.check_number(landmark.setting('expectation_rows'), 'landmark_expectation_rows') %}
    {% if landmark.setting('stale_hours') is not none %}
        {% do landmark.check_number(landmark.setting('stale_hours'), 'landmark_stale_hours') %}
    {% endif %}
{% endmacro %}


{# Contacts and holdouts come when the business sends them, so neither a burst nor a pause is news. #}
{% macro occasional_feeds() %}
    {% set roles = landmark.event_roles() %}
    {{ return(landmark.literals(roles.action + roles.holdout + [''])) }}
{% endmacro %}
