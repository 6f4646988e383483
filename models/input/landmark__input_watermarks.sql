{{ config(materialized='landmark_view') }}

with usable as (
    {{ landmark.usable_rows('watermarks') }}
)

select
    event_type,
    complete_through,
    recorded_at
from usable
