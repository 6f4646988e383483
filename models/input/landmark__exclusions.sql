select
    input,
    reason,
    cast(sum(row_count) as bigint) as row_count
from {{ ref('landmark__input_profile') }}
where reason is not null and is_arrived
group by input, reason
