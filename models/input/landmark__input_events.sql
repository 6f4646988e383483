{{ config(materialized='view') }}

{% set stored = landmark.stored_columns('events', ref('landmark__typed_events')) %}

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
    {%- for name, kind in landmark.input_contract('events').columns.items() %},
    {%- if name in stored %}
    usable.{{ adapter.quote(name) }}
    {%- else %}
    cast(null as {{ landmark.input_type(kind) }}) as {{ adapter.quote(name) }}
    {%- endif %}
    {%- endfor %}
from usable
-- Stray dates lie outside the span.
inner join event_span on usable.event_time >= event_span.starts_at and usable.event_time < event_span.ends_at
