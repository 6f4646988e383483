{% set most_hops = 32 %}

with recursive steps as (
    select
        visitor_id,
        customer_id,
        known_from,
        replaced_at as known_until
    from {{ ref('landmark__sign_ins') }}
    where known_from < replaced_at

    union all

    -- Until its first link is known, an id stands for itself.
    select
        visitor_id,
        visitor_id as customer_id,
        {{ landmark.start_of_time() }} as known_from,
        min(known_from) as known_until
    from {{ ref('landmark__sign_ins') }}
    group by visitor_id
),

-- A walk that has not ended by half of its hops is going round in a circle, whose lowest id then stands for all.
walks as (
    select
        visitor_id,
        customer_id,
        known_from,
        known_until,
        visitor_id = customer_id as is_at_rest,
        1 as hops,
        customer_id as chosen_id
    from steps

    union all

    select
        walks.visitor_id,
        steps.customer_id,
        greatest(walks.known_from, steps.known_from) as known_from,
        least(walks.known_until, steps.known_until) as known_until,
        steps.visitor_id = steps.customer_id as is_at_rest,
        walks.hops + 1 as hops,
        least(steps.customer_id, case when walks.hops >= {{ most_hops // 2 }} then walks.chosen_id end) as chosen_id
    from walks
    inner join steps
        on
            walks.customer_id = steps.visitor_id
            and walks.known_from < steps.known_until
            and walks.known_until > steps.known_from
    where not walks.is_at_rest and walks.hops < {{ most_hops }}
),

linked_ids as (
    select distinct visitor_id from steps
)

select
    walks.visitor_id,
    case when walks.is_at_rest or linked_ids.visitor_id is null then walks.customer_id else walks.chosen_id end as customer_id,
    walks.known_from,
    walks.known_until
from walks
left join linked_ids on walks.customer_id = linked_ids.visitor_id
where walks.is_at_rest or linked_ids.visitor_id is null or walks.hops = {{ most_hops }}
