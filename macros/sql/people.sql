{# The hash by which an erased id is remembered. #}
{% macro id_hash(id) -%}
    {{ adapter.dispatch('sha256', 'landmark')("coalesce(" ~ id ~ ", '')") }}
{%- endmacro %}


{# Who is reached under an id. An e-mail address is the same in any letter case. #}
{% macro addressee(id) -%}
    case when {{ id }} like '%@%' then lower({{ id }}) else {{ id }} end
{%- endmacro %}
