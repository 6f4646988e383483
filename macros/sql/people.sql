{# The hash by which an erased id is remembered. #}
{% macro id_hash(id) -%}
    {{ adapter.dispatch('sha256', 'landmark')("coalesce(" ~ id ~ ", '')") }}
{%- endmacro %}


{# An id in its one spelling. An e-mail address is the same in any letter case; any other id may be a code in which case counts. #}
{% macro addressee(id) -%}
    case when {{ id }} like '%_@_%._%' then lower({{ id }}) else {{ id }} end
{%- endmacro %}
