{# A campaign's consent and suppression, as rows of `landmark__campaign_rules`. #}
{% macro read_campaign_rules(campaign_id, declared, place) %}
    {% set suppress = declared.get('suppress', {}) %}
    {% do landmark.check_keys(suppress, ['attributes', 'events', 'within_days'], place ~ '.suppress') %}
    {% if 'within_days' in suppress and not suppress.get('events') %}
        {% do landmark.fail(place ~ '.suppress has within_days. Name the event types in `events`.') %}
    {% endif %}
    {% set rules = landmark.attribute_rules('consent', declared.get('consent', {}), place ~ '.consent')
        + landmark.attribute_rules('suppress_attribute', suppress.get('attributes', {}), place ~ '.suppress.attributes') %}
    {% set within_days = landmark.optional_number(suppress, 'within_days', place ~ '.suppress') %}
    {% for event_type in landmark.event_types(suppress.get('events')) %}
        {% do rules.append({'rule': 'suppress_event', 'subject': event_type, 'within_days': within_days}) %}
    {% endfor %}
    {% for rule in rules %}
        {% do rule.update({'campaign_id': campaign_id}) %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}


{% macro attribute_rules(rule, declared, place) %}
    {% set rules = [] %}
    {% for attribute, values in landmark.attribute_values(declared, place).items() %}
        {% for value in values %}
            {% do rules.append({'rule': rule, 'subject': attribute, 'value': value}) %}
        {% endfor %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}
