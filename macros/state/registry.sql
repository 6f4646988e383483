{# One part of the registry, for each task's serving model, with the columns that the model's contract lists. #}
{% macro serving_results(part) %}
select
    {%- for column in model.columns %}
    entries.{{ adapter.quote(column) }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ ref('landmark__registry_entries') }} as entries
inner join {{ ref('landmark__task_status') }} as task_status on entries.model_id = task_status.model_id
where entries.part = '{{ part }}'
{% endmacro %}


{# Training finds a bad pin; raising it here gives the message without a Python traceback. #}
{% macro refuse_invalid_pins(training) %}
    {% set sql = 'select message from ' ~ training ~ " where status = 'invalid_pin'" %}
    {% for row in (run_query(sql) if execute and flags.WHICH in ['build', 'run'] else []) %}{% do landmark.fail(row[0]) %}{% endfor %}
{% endmacro %}
