{# A campaign's consent and suppression, as rows of `landmark__campaign_rules`. #}
{% macro read_campaign_rules(campaign_id, declared, task, place) %}
    {% set suppress = declared.get('suppress', {}) %}
    {% do landmark.check_keys(suppress, ['attributes', 'events', 'within_days'], place ~ '.suppress') %}
    {% if 'within_days' in suppress and not suppress.get('events') %}
        {% do landmark.fail(place ~ '.suppress has within_days. Name the event types in `events`.') %}
    {% endif %}
    {% set rules = landmark.attribute_rules('consent', declared.get('consent', {}), place ~ '.consent')
        + landmark.attribute_rules('suppress_attribute', suppress.get('attributes', {}), place ~ '.suppress.attributes')
        + landmark.attribute_rules('targeting', task.targeting.attributes, place) %}
    {% set within_days = landmark.optional_number(suppress, 'within_days', place ~ '.suppress') %}
    {% for event_type in landmark.event_types(suppress.get('events')) %}
        {% do rules.append({'rule': 'suppress_event', 'subject': event_type, 'within_days': within_days}) %}
    {% endfor %}
    {% for rule in rules %}
        {% do rule.update({'campaign_id': campaign_id}) %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}


{#
    A rule whose values all spell yes, or all no, has that `answer`, and takes its every spelling. A letter or a digit
    alone may be a grade or a count, so it takes only the words.
#}
{% macro attribute_rules(rule, declared, place) %}
    {% set rules = [] %}
    {% for attribute, values in landmark.attribute_values(declared, place).items() %}
        {% set found = namespace(answer=none, values=values) %}
        {% for answer, words in landmark.spellings().items() if not values | reject('in', words) | list %}
            {% set is_word = values | map('length') | max > 1 %}
            {% set found.answer = answer if is_word else none %}
            {% set found.values = words if is_word else values + words[::2] %}
        {% endfor %}
        {% for value in found.values | unique %}
            {% do rules.append({'rule': rule, 'subject': attribute, 'value': value, 'answer': found.answer}) %}
        {% endfor %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}


{# Who is reached under an id. An e-mail address is the same in any letter case. #}
{% macro addressee(id) -%}
    case when {{ id }} like '%@%' then lower({{ id }}) else {{ id }} end
{%- endmacro %}
