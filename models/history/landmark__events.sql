{{ config(materialized='landmark_view') }}

{% set fields = landmark.plan().event_fields %}
{% set contact_fields = ['event_type', 'event_time', 'available_at', 'campaign_id'] %}

select * from {{ ref('landmark__event_versions') }}

union all

select
    arrivals.customer_id,
    {%- for field in fields %}
    arrivals.{{ adapter.quote(field) }},
    {%- endfor %}
    arrivals.available_at as known_from,
    {{ landmark.end_of_time() }} as known_until,
    true as is_first_version
from {{ ref('landmark__input_events') }} as arrivals
where
    arrivals.customer_id is not null
    and not exists (
        select 1 from {{ ref('landmark__event_versions') }} as versions
        where versions.source_no = arrivals.source_no and versions.event_id = arrivals.event_id
    )

union all

select
    customer_id,
    {%- for field in fields %}
    {{ field if field in contact_fields else ('0' if field == 'source_no' else 'null') ~ ' as ' ~ adapter.quote(field) }},
    {%- endfor %}
    available_at as known_from,
    {{ landmark.end_of_time() }} as known_until,
    true as is_first_version
from {{ ref('landmark__contacts') }}
