{# What is known of whole feeds cannot be worked out from a sample. So a world has the real build's, cut at the cut-off. #}
{% macro feed_inputs() %}
    {{ return(['landmark__task_watermarks', 'landmark__silences']) }}
{% endmacro %}


{% macro feed_world(is_altered, at, just_after) %}
    {# In the altered world every label matures just after the cut-off. #}
    {% set watermarks %}
        select task, recorded_at, complete_through from {{ ref('landmark__task_watermarks') }} where recorded_at <= {{ at }}
        {%- if is_altered %}
        union all
        select task, {{ just_after }}, {{ landmark.end_of_time() }} from {{ ref('landmark__tasks') }}
        {%- endif %}
    {% endset %}

    {% set silences %}
        select
            feed, silent_from, silent_until, known_from,
            case when closed_at <= {{ at }} then closed_at else {{ just_after if is_altered else landmark.end_of_time() }} end as closed_at
        from {{ ref('landmark__silences') }} {% if not is_altered %} where known_from <= {{ at }} {% endif %}
    {% endset %}

    {{ return({'landmark__task_watermarks': watermarks, 'landmark__silences': silences}) }}
{% endmacro %}
