{{ landmark.state_config() }}

{#- A model that learned from data with an error in it must not outlive that build. #}
{% do landmark.refuse_error_alerts(ref('landmark__gate')) %}

with entries as (

    select * from {{ ref('landmark__training') }}
    where part != 'task_status'

)

{{ landmark.append_unseen('entries', key=['entry_no']) }}
