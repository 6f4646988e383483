{# The hash by which an erased id is remembered. #}
{% macro id_hash(id) -%}
    {{ adapter.dispatch('sha256', 'landmark')("coalesce(" ~ id ~ ", '')") }}
{%- endmacro %}


{# An id in its one spelling. An e-mail address is the same in any letter case; any other id may be a code in which case counts. #}
{% macro addressee(id) -%}
    case when {{ id }} like '%_@_%._%' then lower({{ id }}) else {{ id }} end
{%- endmacro %}


{# An id from an earlier build's log, spelled as this build spells it. #}
{% macro logged_id(id) %}
    {% set sources = landmark.input_plan().inputs.get('events', {}).get('sources', [{}]) %}
    {% set cases = sources | selectattr('ids', 'defined') | map(attribute='ids.customer_id.uuid_case', default=none) | select | list %}
    {{ return(landmark.settled_id(landmark.addressee(id), {'uuid_case': 'lower'} if cases else none)) }}
{% endmacro %}
