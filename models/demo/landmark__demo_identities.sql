{{ config(enabled=landmark.is_demo()) }}

select
    visitor_id,
    customer_id,
    {{ landmark.demo_time('registered_day') }} as linked_at,
    {{ landmark.demo_time('registered_day + 0.01') }} as available_at
from {{ ref('landmark__demo_customers') }}
where registered_day < 7 * {{ landmark.demo_weeks() }}
