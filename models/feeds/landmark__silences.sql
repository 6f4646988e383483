select
    feed,
    {{ landmark.day_start('min(day_no)') }} as silent_from,
    {{ landmark.day_start('max(day_no) + 1') }} as silent_until,
    min(known_from) as known_from,
    closed_at
from {{ ref('landmark__missing_days') }}
group by feed, gap_no, is_declared, closed_at
