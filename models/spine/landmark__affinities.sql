{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'as_of', 'batched_by': 'as_of'}) }}
-- The materialization reads these to size the batches.
-- depends_on: {{ ref('landmark__plan') }}, {{ ref('landmark__calendar') }}, {{ ref('landmark__memberships') }}

{#- A customer stands for this many items, and so does an item. That keeps the work in proportion to the customers. #}
{% set breadth = 40 %}

-- Within a snapshot an item goes by its place in popularity, which is quicker to join than its name.
with items as (
    select
        task,
        as_of,
        episode_id,
        snapshot_no,
        popular_place as item_no
    from {{ ref('landmark__popularity') }}
    where customers_364d > 1 and {{ landmark.in_batch('as_of') }} and {{ landmark.is_pending('as_of') }}
),

tastes as (
    select
        items.snapshot_no,
        holdings.customer_id,
        items.item_no,
        holdings.recent_weight
    from {{ ref('landmark__holdings') }} as holdings
    inner join items on holdings.task = items.task and holdings.as_of = items.as_of and holdings.episode_id = items.episode_id
    qualify row_number() over (
        partition by items.snapshot_no, holdings.customer_id order by holdings.recent_weight desc, items.item_no desc
    ) <= {{ breadth }}
),

followings as (
    select
        snapshot_no,
        item_no,
        count(*) as customer_count
    from tastes
    group by snapshot_no, item_no
),

shared as (
    select
        ours.snapshot_no,
        ours.item_no,
        theirs.item_no as other_no,
        count(*) as customer_count
    from tastes as ours
    inner join tastes as theirs
        on ours.snapshot_no = theirs.snapshot_no and ours.customer_id = theirs.customer_id and ours.item_no != theirs.item_no
    group by ours.snapshot_no, ours.item_no, theirs.item_no
    having count(*) > 1
),

-- The cosine of two items' followings. Ten more customers on each side keep two rare items from looking alike by chance.
likenesses as (
    select
        shared.snapshot_no,
        shared.item_no,
        shared.other_no,
        shared.customer_count / sqrt((ours.customer_count + 10) * (theirs.customer_count + 10)) as likeness
    from shared
    inner join followings as ours on shared.snapshot_no = ours.snapshot_no and shared.item_no = ours.item_no
    inner join followings as theirs on shared.snapshot_no = theirs.snapshot_no and shared.other_no = theirs.item_no
),

neighbours as (
    select * from likenesses
    qualify row_number() over (partition by snapshot_no, item_no order by likeness desc, other_no asc) <= {{ breadth }}
),

-- Whole millionths, which add up the same in any order.
votes as (
    select
        tastes.snapshot_no,
        tastes.customer_id,
        neighbours.other_no as item_no,
        sum(cast(floor(1000000 * sqrt(tastes.recent_weight + 0.001) * neighbours.likeness) as bigint)) as millionths
    from tastes
    inner join neighbours on tastes.snapshot_no = neighbours.snapshot_no and tastes.item_no = neighbours.item_no
    group by tastes.snapshot_no, tastes.customer_id, neighbours.other_no
),

placed as (
    select
        *,
        row_number() over (partition by snapshot_no, customer_id order by millionths desc, item_no asc) as related_place
    from votes
)

select
    items.task,
    items.as_of,
    placed.customer_id,
    items.episode_id,
    cast(placed.millionths as double) / 1000000 as affinity,
    placed.related_place
from placed
inner join items on placed.snapshot_no = items.snapshot_no and placed.item_no = items.item_no
inner join {{ ref('landmark__tasks') }} as tasks on items.task = tasks.task
where placed.related_place <= 2 * tasks.candidate_count
