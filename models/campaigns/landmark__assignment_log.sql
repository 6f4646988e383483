-- depends_on: {{ ref('landmark__scores') }}
{{ landmark.state_config() }}

with assignments as (
    select * from {{ ref('landmark__new_assignments') }}
)

{{ landmark.append_unseen('assignments', key=['campaign_id', 'task', 'customer_id', 'episode_id', 'as_of']) }}
