with versions as (
    select * from {{ ref('landmark__attribute_versions') }}
),

first_own as (
    select
        customer_id,
        attribute,
        min(known_from) as known_from
    from versions
    group by customer_id, attribute
),

-- Until a customer has a value of their own, they take that of an id that is linked to them.
offered as (
    select
        links.customer_id,
        links.visitor_id,
        versions.attribute,
        versions.value,
        greatest(versions.known_from, links.known_from) as offered_from,
        least(versions.known_until, links.known_until, first_own.known_from) as offered_until,
        versions.is_conflicting
    from versions
    inner join {{ ref('landmark__links') }} as links on versions.customer_id = links.visitor_id
    left join first_own on links.customer_id = first_own.customer_id and versions.attribute = first_own.attribute
    where links.visitor_id != links.customer_id
),

-- Of several such ids, the first to offer a value.
inherited as (
    select *
    from offered
    where offered_from < offered_until
    qualify visitor_id = first_value(visitor_id) over (partition by customer_id, attribute order by offered_from, visitor_id)
)

select * from versions

union all

select
    customer_id,
    attribute,
    value,
    offered_from as known_from,
    offered_until as known_until,
    is_conflicting
from inherited
