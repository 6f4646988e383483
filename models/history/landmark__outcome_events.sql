{% set selected = ref('landmark__selected_events') %}

with links as (
    select * from {{ ref('landmark__claims') }}
    where visitor_id != customer_id
),

-- Someone scored as a visitor still gets the outcome that follows once they sign in: through the visitor id
-- that the event carries, or through a link, from when that is known.
credited as (
    select
        *,
        customer_id as credited_id,
        known_from as credited_from,
        known_until as credited_until
    from {{ selected }}

    union all

    select
        *,
        visitor_id as credited_id,
        known_from as credited_from,
        known_until as credited_until
    from {{ selected }}
    where visitor_id != customer_id

    union all

    select
        selected.*,
        links.visitor_id as credited_id,
        greatest(selected.known_from, links.known_from) as credited_from,
        least(selected.known_until, links.known_until) as credited_until
    from {{ selected }} as selected
    inner join links
        on
            selected.customer_id = links.customer_id
            and selected.event_time >= links.claims_from
            and selected.event_time < links.claims_until
    where selected.visitor_id is distinct from links.visitor_id
)

select
    task,
    credited_id as customer_id,
    customer_id as owner_id,
    episode_id,
    source_no,
    order_id,
    item_id,
    event_time,
    value,
    is_indeterminate,
    is_matched_by_line,
    known_from as event_known_from,
    credited_from as known_from,
    credited_until as known_until
from credited
where credited_from < credited_until
