with events as (
    -- An order happened when its first line did, so one that a snapshot has seen is not that snapshot's outcome too.
    select
        known.*,
        coalesce(orders.ordered_at, known.event_time) as outcome_at
    from {{ ref('landmark__events') }} as known
    left join {{ ref('landmark__split_orders') }} as orders
        on
            known.source_no = orders.source_no
            and known.order_id = orders.order_id
            and known.customer_id = orders.customer_id
            and known.event_type = orders.event_type
            and known.known_from = orders.known_from
),

selected as (
    {%- for selection in landmark.plan().outcome_selections
        or [{'task': '', 'events': [], 'where': [], 'is_indeterminate': false, 'by_line': false}] %}
    select
        {{ landmark.literal(selection.task) }} as task,
        {{ landmark.literal(selection.is_indeterminate) }} as is_indeterminate,
        {{ landmark.literal(selection.by_line) }} as is_matched_by_line,
        events.customer_id,
        events.visitor_id,
        {{ 'lower(events.category)' if selection.per == 'category' else 'events.' ~ (selection.per or 'episode_id') }}
            as episode_id,
        events.source_no,
        events.order_id,
        events.item_id,
        events.outcome_at as event_time,
        events.value,
        events.known_from,
        events.known_until
    from events
    where {{ landmark.selects(selection) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

links as (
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
    from selected

    union all

    select
        *,
        visitor_id as credited_id,
        known_from as credited_from,
        known_until as credited_until
    from selected
    where visitor_id != customer_id

    union all

    select
        selected.*,
        links.visitor_id as credited_id,
        greatest(selected.known_from, links.known_from) as credited_from,
        least(selected.known_until, links.known_until) as credited_until
    from selected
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
