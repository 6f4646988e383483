{# The ends of a decision's outcome window, for a query that joins `tasks`. #}
{% macro label_start(as_of) %}
    {{ return(landmark.from_micros(landmark.micros(as_of) ~ ' + cast(round(tasks.gap_days * ' ~ landmark.days() ~ ') as bigint)')) }}
{% endmacro %}


{% macro label_end(as_of) -%}
    case
        when tasks.horizon_months > 0 then {{ landmark.add_months(landmark.label_start(as_of), 'tasks.horizon_months') }}
        else {{ landmark.from_micros(
            landmark.micros(as_of) ~ ' + cast(round((tasks.gap_days + tasks.horizon_days) * ' ~ landmark.days() ~ ') as bigint)'
        ) }}
    end
{%- endmacro %}
