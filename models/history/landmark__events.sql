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
anti join {{ ref('landmark__links') }} as links on arrivals.customer_id = links.visitor_id
anti join {{ ref('landmark__event_versions') }} as versions
    on arrivals.source_no = versions.source_no and arrivals.event_id = versions.event_id
where arrivals.customer_id is not null

union all

select
    coalesce(links.customer_id, contacts.customer_id) as customer_id,
    {%- for field in fields %}
    {%- set absent = ('0' if field == 'source_no' else 'null') ~ ' as ' ~ adapter.quote(field) %}
    {{ 'contacts.' ~ field if field in contact_fields else absent }},
    {%- endfor %}
    greatest(contacts.available_at, links.known_from) as known_from,
    coalesce(links.known_until, {{ landmark.end_of_time() }}) as known_until,
    true as is_first_version
from {{ ref('landmark__contacts') }} as contacts
left join {{ ref('landmark__links') }} as links
    on contacts.customer_id = links.visitor_id and contacts.available_at < links.known_until
