{{ config(materialized='landmark_view') }}

with usable as (
    {{ landmark.usable_rows('identities') }}
)

select
    visitor_id,
    customer_id,
    linked_at,
    available_at
from usable
