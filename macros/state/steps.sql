{# A run may be spread over several dbt commands. Each ends by noting which of Landmark's models it built.
   A trial has cut tables down, so after it none counts. #}
{% macro record_steps(results) %}
    {% set built = results | selectattr('status', 'eq', 'success') | map(attribute='node') | selectattr('package_name', 'eq', 'landmark')
        | selectattr('resource_type', 'eq', 'model') | map(attribute='name') | list %}
    {% if execute and built and load_relation(landmark.state('steps')) %}
        {% if landmark.is_trial() %}
        truncate table {{ landmark.state('steps') }}
        {% else %}
        insert into {{ landmark.state('steps') }}
        select settings.run_id, built.model, cast('{{ run_started_at.strftime("%Y-%m-%d %H:%M:%S.%f") }}' as timestamp)
        from {{ landmark.state('settings') }} as settings
        cross join (values ('{{ built | join("'), ('") }}')) as built (model)
        {% endif %}
    {% endif %}
{% endmacro %}


{# Each of Landmark's models from the opening to this one: its parents, and whether this command builds it. #}
{% macro steps() %}
    {% set steps, before = {}, landmark.upstream(landmark.graph_node('landmark__settings')) | map(attribute='name') | list %}
    {% for node in landmark.upstream(model) if node.package_name == 'landmark' and node.name not in before + ['landmark__settings'] %}
        {% do steps.update({node.unique_id: {
            'name': node.name, 'parents': node.depends_on.nodes, 'is_selected': node.unique_id in selected_resources,
        }}) %}
    {% endfor %}
    {# `dbt retry` has no selection. It builds what the results of the command before it list as unfinished. #}
    {% set folders = [invocation_args_dict.get('state'), invocation_args_dict.get('target_path') or 'target'] | select | map('string') | list %}
    {{ return({
        'models': steps, 'project_dir': invocation_args_dict.get('project_dir') or '.',
        'retried': [] if model.unique_id in selected_resources else folders,
    }) }}
{% endmacro %}
