{{ config(materialized='landmark_view') }}

with usable as (
    {{ landmark.usable_rows('attributes') }}
)

select
    customer_id,
    attribute,
    value,
    valid_from,
    available_at
from usable
