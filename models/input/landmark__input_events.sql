{{ config(materialized='landmark_view') }}

with usable as (
    {{ landmark.usable_rows('events') }}
),

event_span as (
    select
        cast(min(event_day) as timestamp) as starts_at,
        cast(max(event_day) + 1 as timestamp) as ends_at
    from {{ ref('landmark__input_profile') }}
    where input = 'events' and reason is null
)

select
    usable.source_no
    {%- for name in landmark.plan().contracts.get('events', {}).columns %},
    usable.{{ adapter.quote(name) }}
    {%- endfor %}
from usable
-- Stray dates lie outside the span.
inner join event_span on usable.event_time >= event_span.starts_at and usable.event_time < event_span.ends_at
