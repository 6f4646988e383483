with cancellations as (
    select * from {{ ref('landmark__cancellations') }}
),

-- A cancellation belongs to an earlier line of the same customer and product: one of its own order if it names
-- one, or else the latest. One that names no product belongs to the whole of that order.
candidates as (
    select
        cancellations.*,
        lines.episode_id as line_id,
        lines.as_of,
        greatest(cancellations.known_from, lines.as_of) as matched_from,
        dense_rank() over (
            partition by cancellations.return_no
            order by
                coalesce(cancellations.order_id = lines.order_id, false) desc,
                lines.event_time desc,
                lines.order_id desc nulls last,
                case when cancellations.item_id is not null or lines.order_id is null then lines.episode_id end desc,
                case when cancellations.item_id is not null or lines.order_id is null then lines.as_of end desc
        ) as preference
    from cancellations
    inner join {{ ref('landmark__near_lines') }} as lines
        on cancellations.return_no = lines.return_no and cancellations.customer_id = lines.customer_id
),

-- A match holds until a better line has arrived.
matches as (
    select
        *,
        least(known_until, min(matched_from) over (
            partition by return_no order by preference range between unbounded preceding and 1 preceding
        )) as matched_until
    from candidates
)

select
    task,
    customer_id,
    line_id as episode_id,
    as_of,
    event_time as returned_at,
    value,
    is_indeterminate,
    matched_from as known_from,
    matched_until as known_until,
    true as is_matched
from matches
where matched_from < matched_until

union all

select
    task,
    customer_id,
    null as episode_id,
    null as as_of,
    event_time as returned_at,
    value,
    is_indeterminate,
    known_from,
    known_until,
    false as is_matched
from cancellations
where
    cancellations.customer_id = cancellations.owner_id
    and not exists (select 1 from candidates where candidates.return_no = cancellations.return_no)
