with decision_types as (
    {{ landmark.inline_rows({'task': 'string', 'event_type': 'string'}, landmark.plan().decision_types) }}
),

-- A line is decided once, as it first arrived and for whoever it belonged to then.
arrivals as (
    select
        decision_types.task,
        events.*
    from {{ ref('landmark__events') }} as events
    inner join decision_types on events.event_type = decision_types.event_type
    where events.is_first_version and events.known_from = events.available_at
),

numbered as (
    select
        *,
        coalesce(event_id, nullif(concat_ws('/', order_id, item_id), ''), 'line') as line_name,
        count(*) over same_order as order_lines,
        sum(value) over same_order as order_value
    from arrivals
    window same_order as (partition by task, customer_id, available_at, source_no, order_id)
),

lines as (
    select
        task,
        customer_id,
        line_name || coalesce('#' || cast(nullif(row_number() over (
            partition by task, customer_id, available_at, line_name
            order by
                source_no, event_time,
                order_id nulls last, item_id nulls last, category nulls last, quantity nulls last, value nulls last
        ), 1) as string), '') as episode_id,
        available_at as as_of,
        event_type,
        event_time,
        order_id,
        item_id,
        category,
        quantity,
        value,
        case when order_id is null then 1 else order_lines end as order_lines,
        case when order_id is null then value else order_value end as order_value
    from numbered
)

select * from lines
