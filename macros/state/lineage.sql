{#
    What the current model is built from: each upstream query's compiled file, and a checksum of each upstream
    model that is the user's own.
#}
{% macro lineage() %}
    {% set upstream = model.depends_on.nodes | list %}
    {% set queries = [] %}
    {% set own_models = {} %}
    {# The list grows while it is walked. The settings hold the run's id, so they would never hash alike. #}
    {% for id in upstream if id in graph.nodes %}
        {% set node = graph.nodes[id] %}
        {% if node.resource_type == 'model' %}
            {% do queries.append(node.package_name ~ '/' ~ node.original_file_path) if node.name != 'landmark__settings' %}
            {% if node.package_name != 'landmark' or not node.name.startswith('landmark__') %}
                {% do own_models.update({id: node.checksum.checksum}) %}
            {% endif %}
            {% do upstream.extend(node.depends_on.nodes | unique | reject('in', upstream) | list) %}
        {% endif %}
    {% endfor %}

    {{ return({
        'invocation_id': invocation_id,
        'started_at': run_started_at.strftime('%Y-%m-%d %H:%M:%S.%f'),
        'project_dir': invocation_args_dict.get('project_dir') or '.',
        'target_path': invocation_args_dict.get('target_path') or 'target',
        'queries': queries | sort,
        'own_models': own_models,
    }) }}
{% endmacro %}
