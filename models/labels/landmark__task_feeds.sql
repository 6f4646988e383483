-- depends_on: {{ ref('landmark__build') }}
{% set rows = [] %}
{% for task in landmark.tasks() %}
    {% set outcomes = [task.population.episode] if task.label.ends_episode else task.label.events %}
    {% for feed in (outcomes + task.label.indeterminate.events) | unique %}
        {% do rows.append({'task': task.name, 'feed': feed}) %}
    {% endfor %}
{% endfor %}

{{ landmark.inline_rows({'task': 'string', 'feed': 'string'}, rows) }}
