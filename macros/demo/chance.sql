{# The draw named `purpose` for the row that `key`, a list of columns, identifies. #}
{% macro demo_draw(purpose, key) %}{{ return(landmark.draw(landmark.literal(purpose), key)) }}{% endmacro %}


{# Multiplies a chance: the named true effect where `condition` holds, otherwise 1. #}
{% macro demo_effect(name, condition) -%}
    case
        when {{ condition }}
            then (select multiplier from {{ ref('landmark__demo_effects') }} where effect = {{ landmark.literal(name) }})
        else 1
    end
{%- endmacro %}
