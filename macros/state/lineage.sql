{# Every model that a node is built from. #}
{% macro upstream(node) %}
    {% set ids, found = node.depends_on.nodes | unique | list, [] %}
    {# The list grows while it is walked. #}
    {% for id in ids if id in graph.nodes and graph.nodes[id].resource_type == 'model' %}
        {% do found.append(graph.nodes[id]) %}
        {% do ids.extend(graph.nodes[id].depends_on.nodes | unique | reject('in', ids) | list) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# Each upstream query's compiled file, and a checksum of each upstream model that is the user's own. #}
{% macro lineage() %}
    {% set queries, own_models = [], {} %}
    {# The settings hold the run's id, so they would never hash alike. #}
    {% for node in landmark.upstream(model) if node.name != 'landmark__settings' %}
        {% do queries.append(node.package_name ~ '/' ~ node.original_file_path) %}
        {% if node.package_name != 'landmark' or not node.name.startswith('landmark__') %}
            {% do own_models.update({node.unique_id: node.checksum.checksum}) %}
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
