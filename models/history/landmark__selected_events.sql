{{ config(materialized='landmark_view') }}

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
        {{ landmark.literal(true if selection.per else false) }} as is_ranked,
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
)

select * from selected
