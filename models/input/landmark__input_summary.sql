-- What was left out is built first, so that it can be looked at when the verdict stops the build.
-- depends_on: {{ ref('landmark__exclusions') }}, {{ ref('landmark__excluded_rows') }}
{% do landmark.enforce_verdict(ref('landmark__input_profile'), ref('landmark__clock')) %}

select
    input,
    source,
    cast(coalesce(sum(row_count) filter (where is_arrived), 0) as bigint) as row_count,
    cast(coalesce(sum(row_count) filter (where is_arrived and reason is null), 0) as bigint) as usable_count,
    max(newest_arrival_at) filter (where is_arrived and reason is null) as newest_arrival_at
from {{ ref('landmark__input_profile') }}
group by input, source_no, source
