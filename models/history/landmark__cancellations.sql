-- Cancellations that are alike in every field match the same line, so they may share a number.
select
    *,
    dense_rank() over (
        order by task, owner_id, event_time, event_known_from, order_id, item_id, value, is_indeterminate
    ) as return_no
from {{ ref('landmark__outcome_events') }}
where is_matched_by_line
