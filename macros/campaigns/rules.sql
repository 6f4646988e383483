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


{# YAML reads an unquoted yes as true, so a boolean stands for each of its spellings. #}
{% macro attribute_rules(rule, declared, place) %}
    {% if declared is not mapping %}
        {% do landmark.fail(place ~ ' must map attributes to values, such as {newsletter: subscribed}.') %}
    {% endif %}
    {% set spellings = {true: ['true', 't', 'yes', 'y', 'on', '1'], false: ['false', 'f', 'no', 'n', 'off', '0']} %}
    {% set rules = [] %}
    {% for attribute, values in declared.items() %}
        {% if values is mapping or not landmark.as_list(values) %}
            {% do landmark.fail(place ~ '.' ~ attribute ~ ' needs a value or a list of values.') %}
        {% endif %}
        {% for value in landmark.as_list(values) %}
            {% for text in (spellings[value] if value is boolean else [value | string | trim | lower]) %}
                {% do rules.append({'rule': rule, 'subject': attribute | string | trim | lower, 'value': text}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}
