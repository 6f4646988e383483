{% do landmark.refuse_invalid_pins(ref('landmark__training')) %}

select
    task,
    status,
    message,
    model_id,
    is_retrained
from {{ ref('landmark__training') }}
where part = 'task_status'
