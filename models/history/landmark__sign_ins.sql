{% set session_days = landmark.plan().settings.get('session_minutes', 0) / 1440 %}

-- A link that arrives after a later one is old news.
with identities as (
    select *
    from {{ ref('landmark__input_identities') }}
    where visitor_id != customer_id
    qualify available_at <= min(available_at) over (
        partition by visitor_id order by linked_at desc, available_at desc, customer_id desc rows unbounded preceding
    )
),

-- A sign-in claims what the visitor did from a session before it, but nothing from before the previous one.
-- The first claims all that went before.
claiming as (
    select
        *,
        lag(customer_id) over in_order as previous_id,
        case
            when lag(linked_at) over in_order is null then {{ landmark.start_of_time() }}
            else greatest({{ landmark.add_days('linked_at', -session_days) }}, lag(linked_at) over in_order)
        end as reaches_back_to
    from identities
    window in_order as (partition by visitor_id order by linked_at, available_at, customer_id)
),

-- A link with the same time as another corrects it.
changes as (
    select
        *,
        min(reaches_back_to) over (partition by visitor_id, linked_at) as claims_from
    from claiming
    qualify previous_id is distinct from customer_id
)

select
    visitor_id,
    customer_id,
    claims_from,
    lead(claims_from, 1, {{ landmark.end_of_time() }}) over in_order as claims_until,
    available_at as known_from,
    lead(available_at, 1, {{ landmark.end_of_time() }}) over in_order as replaced_at
from changes
window in_order as (partition by visitor_id order by linked_at, available_at, customer_id)
