{# A mistyped var would be ignored in silence. dbt has no list of vars, so this reads the projects behind `var`. #}
{% macro check_vars() %}
    {% set names = (invocation_args_dict.vars or {}) | list %}
    {% for project in (var.packages_for_node() if var.packages_for_node is defined else []) %}
        {% set declared = project.vars.to_dict() %}
        {% do names.extend(declared | list + (declared.landmark or {}) | list) %}
    {% endfor %}

    {% set valid = landmark.setting_defaults() %}
    {% for name in names if name is string and name.startswith('landmark_') and name[9:] not in valid %}
        {# The host project's name, or a package's, may start the same way and scope vars of its own. #}
        {% if name not in context %}
            {% do landmark.fail(
                "the var '" ~ name ~ "' is unknown. Valid vars: landmark_" ~ valid | sort | join(', landmark_') ~ '.'
            ) %}
        {% endif %}
    {% endfor %}
    {% for name, default in valid.items() %}
        {% do landmark.check_dates_are_quoted(var('landmark_' ~ name, default), 'landmark_' ~ name) %}
    {% endfor %}
{% endmacro %}


{# YAML turns an unquoted date into an object that JSON cannot hold. Its text form gives it away at any depth. #}
{% macro check_dates_are_quoted(value, place) %}
    {% set date = modules.re.search('datetime[.]date(?:time)?[(](\\d+), (\\d+), (\\d+)', [value] | string) %}
    {% if date %}
        {% do landmark.fail(
            place ~ ' holds a date without quotes. Put quotes around ' ~ '{}-{:0>2}-{:0>2}'.format(*date.groups()) ~ '.'
        ) %}
    {% endif %}
{% endmacro %}
