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
        select settings.run_id, built.model
        from {{ landmark.state('settings') }} as settings
        cross join (values ('{{ built | join("'), ('") }}')) as built (model)
        {% endif %}
    {% endif %}
{% endmacro %}


{# The models of a run that this command leaves out, which an earlier command must then have built. #}
{% macro steps_left_out() %}
    {% set opening = landmark.graph_node('landmark__settings') %}
    {{ return(
        landmark.upstream(model) | reject('in', landmark.upstream(opening)) | selectattr('package_name', 'eq', 'landmark')
        | rejectattr('config.materialized', 'eq', 'ephemeral') | rejectattr('unique_id', 'in', selected_resources + [opening.unique_id])
        | map(attribute='name') | list
    ) }}
{% endmacro %}
