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

last_words as (
    select ends.*
    from {{ ref('landmark__input_ends') }} as ends
    inner join {{ ref('landmark__clock') }} as clock on ends.stated_at <= clock.now_at
    qualify row_number() over (partition by ends.customer_id, ends.episode_id order by ends.stated_at desc) = 1
),

known_ends as (
    select last_words.*
    from last_words
    inner join {{ ref('landmark__clock') }} as clock
        on greatest(last_words.ended_at, last_words.end_available_at) <= clock.now_at
)

select
    starts.customer_id,
    starts.episode_id,
    starts.episode_type,
    starts.started_at,
    starts.available_at,
    known_ends.ended_at,
    greatest(known_ends.ended_at, known_ends.end_available_at) as end_available_at
    {%- for name in fields %},
    starts.{{ landmark.quote_name(name) }}
    {%- endfor %}
from starts
left join known_ends on starts.customer_id = known_ends.customer_id and starts.episode_id = known_ends.episode_id
