{#
    Every condition of every population, one row for each event type or attribute value that it accepts.
    A task on a grid with no episodes has an entry rule, which brings customers in; the others filter them.
#}
{% macro population_rules() %}
    {% set rows = [] %}
    {% for task in landmark.tasks() %}
        {% for purpose in ['population', 'targeting'] %}
            {% set declared = task[purpose] %}
            {% set is_entry = purpose == 'population' and task.decided == 'grid' and not declared.episode %}
            {% set rule = {'task': task.name, 'purpose': purpose, 'is_wanted': true} %}
            {% for type in declared.has or ([none] if is_entry or declared.within_days else []) %}
                {% do rows.append(dict(
                    rule, rule='has', purpose='entry' if is_entry else purpose, event_type=type, days=declared.within_days
                )) %}
            {% endfor %}
            {% for type in declared.lacks %}
                {% do rows.append(dict(rule, rule='lacks', is_wanted=false, event_type=type, days=declared.lacks_within_days)) %}
            {% endfor %}
            {% for attribute, values in declared.attributes.items() %}
                {% for value in values | unique %}
                    {% do rows.append(dict(rule, rule='attribute ' ~ attribute, attribute=attribute, value=value)) %}
                {% endfor %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(landmark.inline_rows({
        'task': 'string', 'purpose': 'string', 'rule': 'string', 'is_wanted': 'boolean',
        'event_type': 'string', 'days': 'double', 'attribute': 'string', 'value': 'string',
    }, rows)) }}
{% endmacro %}
