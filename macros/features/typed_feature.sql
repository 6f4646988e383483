{# A column that the user supplied, as a feature. Text loses its collation, since a model tells `gold` from `GOLD`. #}
{% macro typed_feature(table, feature) -%}
    {{ 'cast({}.{} as double)'.format(table, landmark.quote_name(feature.column)) if feature.type == 'number'
        else landmark.uncollated(table ~ '.' ~ landmark.quote_name(feature.column)) }}
{%- endmacro %}
