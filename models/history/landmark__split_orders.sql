with lines as (
    select *
    from {{ ref('landmark__events') }}
    where order_id is not null and event_type in ({{ landmark.literals(landmark.plan().roles.purchase) }})
),

split as (
    select
        source_no,
        order_id
    from lines
    group by source_no, order_id
    having min(event_time) < max(event_time)
),

parts as (
    select distinct
        lines.source_no,
        lines.order_id,
        lines.customer_id,
        lines.event_type,
        lines.event_time,
        lines.known_from,
        lines.known_until
    from lines
    inner join split on lines.source_no = split.source_no and lines.order_id = split.order_id
)

select
    parts.source_no,
    parts.order_id,
    parts.customer_id,
    parts.event_type,
    parts.known_from,
    min(earlier.event_time) as ordered_at
from parts
inner join parts as earlier
    on
        parts.source_no = earlier.source_no
        and parts.order_id = earlier.order_id
        and parts.customer_id = earlier.customer_id
        and parts.event_type = earlier.event_type
        and parts.known_from >= earlier.known_from
        and parts.known_from < earlier.known_until
group by parts.source_no, parts.order_id, parts.customer_id, parts.event_type, parts.known_from
