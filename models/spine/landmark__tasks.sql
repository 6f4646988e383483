-- depends_on: {{ ref('landmark__build') }}
{% set rows = [] %}
{% for task in landmark.tasks() %}
    {% set question = [task.grids[:1], task['from'], task.population, task.label] %}
    {% do rows.append(dict(
        task,
        task=task.name,
        starts_at=task['from'],
        episode_type=task.population.episode,
        eligibility_version=local_md5(tojson([task.population, task.targeting], sort_keys=true))[:12],
        definition_version=local_md5(tojson(question, sort_keys=true))[:12],
        definition=tojson(task, sort_keys=true),
        predicts_value='value' in task.predict,
        predicts_survival='survival' in task.predict,
        **task.label
    )) %}
{% endfor %}

{{ landmark.inline_rows({
    'task': 'string',
    'kind': 'string',
    'decided': 'string',
    'episode_type': 'string',
    'starts_at': 'timestamp',
    'test_from': 'timestamp',
    'gap_days': 'double',
    'horizon_days': 'double',
    'horizon_months': 'int',
    'follow_up_days': 'double',
    'agg': 'string',
    'is_absent': 'boolean',
    'ends_episode': 'boolean',
    'predicts_value': 'boolean',
    'predicts_survival': 'boolean',
    'eligibility_version': 'string',
    'definition_version': 'string',
    'definition': 'string',
}, rows) }}
