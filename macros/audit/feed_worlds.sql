{#
    What is known of whole feeds cannot be worked out from a sample. So a world has the real build's counts and
    watermarks, cut at the cut-off, and finds its own gaps in them.
#}
{% macro feed_world(is_altered, at, just_after) %}
    {# In the altered world every label matures just after the cut-off, ... #}
    {% set watermarks %}
        select task, recorded_at, complete_through from {{ ref('landmark__task_watermarks') }} where recorded_at <= {{ at }}
        {%- if is_altered %}
        union all
        select task, {{ just_after }}, {{ landmark.end_of_time() }} from {{ ref('landmark__tasks') }}
        {%- endif %}
    {% endset %}

    {# ... a flood of late rows fills every gap, and then all feeds stop. #}
    {% set arrival_hours %}
        select feed, event_day, watch_no, arrived_by, visit_count
        from {{ ref('landmark__arrival_hours') }} where arrived_by <= {{ at }}
        {%- if is_altered %}
        union all
        select feed, {{ landmark.day_start('day_no') }}, 0, {{ landmark.next_hour(just_after) }}, 1000000000
        from {{ ref('landmark__due_days') }} where due_at <= {{ at }}
        {%- endif %}
    {% endset %}

    {% set stated %}
        select * from {{ ref('landmark__input_watermarks') }} where recorded_at <= {{ at }}
        {%- if is_altered %}
        union all
        select distinct feed, {{ at }}, {{ just_after }} from {{ ref('landmark__task_feeds') }}
        {%- endif %}
    {% endset %}

    {{ return({
        'landmark__task_watermarks': watermarks, 'landmark__arrival_hours': arrival_hours, 'landmark__input_watermarks': stated,
    }) }}
{% endmacro %}
