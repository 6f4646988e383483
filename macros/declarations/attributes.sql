{% macro spellings() %}
    {{ return({true: ['true', 't', 'yes', 'y', 'on', '1'], false: ['false', 'f', 'no', 'n', 'off', '0']}) }}
{% endmacro %}


{# Attribute to accepted values, in lower case. YAML reads an unquoted yes as true, so a boolean stands for each spelling. #}
{% macro attribute_values(declared, place) %}
    {% if declared is not mapping %}
        {% do landmark.fail(place ~ ' must map attributes to values, such as {newsletter: subscribed}.') %}
    {% endif %}
    {% set spellings = landmark.spellings() %}
    {% set accepted = {} %}
    {% for attribute, values in declared.items() %}
        {% if values is mapping or not landmark.as_list(values) %}
            {% do landmark.fail(place ~ '.' ~ attribute ~ ' needs a value or a list of values.') %}
        {% endif %}
        {% for value in landmark.as_list(values) %}
            {% do accepted.setdefault(attribute | string | trim | lower, []).extend(
                spellings[value] if value is boolean else [value | string | trim | lower]
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(accepted) }}
{% endmacro %}
