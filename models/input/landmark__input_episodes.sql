{%- set episodes = landmark.input_plan().inputs.get('episodes', {'contract': {} }) -%}
{%- set fields = episodes.kinds | reject('in', episodes.contract.columns) | list -%}

with usable as (
    {{ landmark.usable_rows('episodes') }}
),

starts as (
    select * from usable
    qualify row_number() over (
        partition by customer_id, episode_id
        order by
            available_at, started_at, episode_type
            {%- for name in fields %},
            {{ landmark.quote_name(name) }} nulls last
            {%- endfor %}
    ) = 1
),

reported_ends as (
    select
        customer_id,
        episode_id,
        ended_at,
        greatest(ended_at, end_available_at, available_at) as end_available_at
    from usable
    where ended_at is not null
),

-- The first end to arrive stands, so a later row never rewrites what an earlier snapshot saw.
known_ends as (
    select reported_ends.*
    from reported_ends
    inner join {{ ref('landmark__clock') }} as clock on reported_ends.end_available_at <= clock.now_at
    qualify row_number() over (
        partition by reported_ends.customer_id, reported_ends.episode_id
        order by reported_ends.end_available_at, reported_ends.ended_at
    ) = 1
)

select
    starts.customer_id,
    starts.episode_id,
    starts.episode_type,
    starts.started_at,
    starts.available_at,
    known_ends.ended_at,
    known_ends.end_available_at
    {%- for name in fields %},
    starts.{{ landmark.quote_name(name) }}
    {%- endfor %}
from starts
left join known_ends on starts.customer_id = known_ends.customer_id and starts.episode_id = known_ends.episode_id
