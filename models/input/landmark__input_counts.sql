{% set week = landmark.days(7) %}

-- An attribute or a link may be dated afresh in every export, so only events and episodes are counted by week.
with input_rows as (
    select
        'events' as input,
        source_no,
        event_type as row_type,
        {{ landmark.floor_micros(landmark.micros('event_time'), week) }} as week_us,
        coalesce(customer_id, visitor_id) as customer_id
    from {{ ref('landmark__input_events') }}

    union all

    select
        'episodes' as input,
        0 as source_no,
        episode_type as row_type,
        {{ landmark.floor_micros(landmark.micros('started_at'), week) }} as week_us,
        customer_id
    from {{ ref('landmark__input_episodes') }}

    union all

    select
        'attributes' as input,
        0 as source_no,
        attribute as row_type,
        0 as week_us,
        customer_id
    from {{ ref('landmark__input_attributes') }}

    union all

    select
        'identities' as input,
        0 as source_no,
        'link' as row_type,
        0 as week_us,
        customer_id
    from {{ ref('landmark__input_identities') }}
)

select
    input,
    source_no,
    row_type,
    {{ landmark.from_micros('week_us') }} as week_at,
    count(*) as row_count,
    count(distinct customer_id) as customer_count
from input_rows
group by input, source_no, row_type, week_us
