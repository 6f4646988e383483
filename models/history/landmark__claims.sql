with sign_ins as (
    select * from {{ ref('landmark__sign_ins') }}
),

claims as (
    select
        sign_ins.visitor_id,
        coalesce(links.customer_id, sign_ins.customer_id) as customer_id,
        sign_ins.claims_from,
        sign_ins.claims_until,
        greatest(sign_ins.known_from, links.known_from) as known_from,
        coalesce(links.known_until, {{ landmark.end_of_time() }}) as known_until,
        sign_ins.replaced_at
    from sign_ins
    left join {{ ref('landmark__links') }} as links on sign_ins.customer_id = links.visitor_id
)

-- What a sign-in claims up to the next one is its own for good. The rest is only until that one is known.
select
    visitor_id,
    customer_id,
    claims_from,
    claims_until,
    known_from,
    known_until
from claims
where known_from < known_until and claims_from < claims_until

union all

select
    visitor_id,
    customer_id,
    claims_until as claims_from,
    {{ landmark.end_of_time() }} as claims_until,
    known_from,
    least(known_until, replaced_at) as known_until
from claims
where known_from < least(known_until, replaced_at) and replaced_at < {{ landmark.end_of_time() }}

union all

select
    visitor_id,
    visitor_id as customer_id,
    {{ landmark.start_of_time() }} as claims_from,
    {{ landmark.end_of_time() }} as claims_until,
    {{ landmark.start_of_time() }} as known_from,
    min(known_from) as known_until
from sign_ins
group by visitor_id
