{# A column that the user supplied, as a feature. #}
{% macro typed_feature(table, feature) -%}
    cast({{ table }}.{{ landmark.quote_name(feature.column) }} as {{ 'double' if feature.type == 'number' else 'string' }})
{%- endmacro %}
