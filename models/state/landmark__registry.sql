{{ landmark.state_config() }}

with entries as (

    select * from {{ ref('landmark__training') }}
    where part != 'task_status'

)

{{ landmark.append_unseen('entries', key=['entry_no']) }}
