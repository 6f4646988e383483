{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'as_of', 'batched_by': 'as_of'}) }}
-- The materialization reads these to hash the inputs and to size the batches.
-- depends_on: {{ ref('landmark__plan') }}, {{ ref('landmark__tasks') }}
-- depends_on: {{ ref('landmark__calendar') }}, {{ ref('landmark__memberships') }}

{#- Each customer is compared with a panel of fixed size, so the work is in proportion to the customers. #}
{% set panel_size, peer_count, word_count, word_bits = 2000, 50, 8, 62 %}

with bestsellers as (
    select
        task,
        as_of,
        episode_id,
        snapshot_no,
        cast(row_number() over (partition by snapshot_no order by customers_364d desc, episode_id asc) - 1 as int) as item_no
    from {{ ref('landmark__popularity') }}
    where {{ landmark.in_batch('as_of') }} and {{ landmark.is_pending('as_of') }}
    qualify item_no < {{ word_count * word_bits }}
),

held as (
    select
        bestsellers.snapshot_no,
        holdings.customer_id,
        bestsellers.item_no,
        floor(bestsellers.item_no / {{ word_bits }}) as word_no,
        cast(power(2, bestsellers.item_no % {{ word_bits }}) as bigint) as item_bit
    from {{ ref('landmark__holdings') }} as holdings
    inner join bestsellers
        on
            holdings.task = bestsellers.task
            and holdings.as_of = bestsellers.as_of
            and holdings.episode_id = bestsellers.episode_id
),

-- A bit for each bestseller that the customer has taken, so that two customers are compared in one row.
profiles as (
    select
        snapshot_no,
        customer_id,
        {%- for word_no in range(word_count) %}
        bit_or(case when word_no = {{ word_no }} then item_bit else 0 end) as word_{{ word_no }},
        {%- endfor %}
        sqrt(count(*)) as norm,
        cast(row_number() over (partition by snapshot_no order by md5(customer_id), customer_id) as int) as customer_no
    from held
    group by snapshot_no, customer_id
),

-- The cosine of two profiles, but for the customer's own norm, which changes no order.
likenesses as (
    select
        ours.snapshot_no,
        ours.customer_no,
        panel.customer_no as peer_no,
        (
            {%- for word_no in range(word_count) %}
            {{ '+' if not loop.first }} cast(bit_count(ours.word_{{ word_no }} & panel.word_{{ word_no }}) as int)
            {%- endfor %}
        ) / panel.norm as likeness
    from profiles as ours
    inner join profiles as panel on ours.snapshot_no = panel.snapshot_no and ours.customer_no != panel.customer_no
    where panel.customer_no <= {{ panel_size }}
),

-- Ties are settled inside the one number, since engines keep the top of a single key without sorting the rest.
peers as (
    select
        snapshot_no,
        customer_no,
        peer_no
    from likenesses
    where likeness > 0
    qualify row_number() over (partition by snapshot_no, customer_no order by likeness - peer_no * 1e-12 desc) <= {{ peer_count }}
),

panel_items as (
    select
        held.snapshot_no,
        profiles.customer_no as peer_no,
        held.item_no
    from held
    inner join profiles on held.snapshot_no = profiles.snapshot_no and held.customer_id = profiles.customer_id
    where profiles.customer_no <= {{ panel_size }}
),

votes as (
    select
        peers.snapshot_no,
        peers.customer_no,
        panel_items.item_no,
        count(*) as vote_count
    from peers
    inner join panel_items on peers.snapshot_no = panel_items.snapshot_no and peers.peer_no = panel_items.peer_no
    group by peers.snapshot_no, peers.customer_no, panel_items.item_no
)

select
    candidates.task,
    candidates.customer_id,
    candidates.episode_id,
    candidates.as_of,
    cast(100 * coalesce(votes.vote_count, 0) as double) / {{ peer_count }} as peer_share
from {{ ref('landmark__candidates') }} as candidates
inner join bestsellers
    on
        candidates.task = bestsellers.task
        and candidates.as_of = bestsellers.as_of
        and candidates.episode_id = bestsellers.episode_id
inner join profiles on bestsellers.snapshot_no = profiles.snapshot_no and candidates.customer_id = profiles.customer_id
left join votes
    on
        profiles.snapshot_no = votes.snapshot_no
        and profiles.customer_no = votes.customer_no
        and bestsellers.item_no = votes.item_no
