{# A mistyped var would be ignored in silence. dbt has no list of vars, so this reads the projects behind `var`. #}
{% macro check_var_names() %}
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
{% endmacro %}
