with refusals as (
    select * from {{ ref('landmark__refusals') }}
),

links as (
    select links.*
    from {{ ref('landmark__links') }} as links
    inner join {{ ref('landmark__clock') }} as clock on links.known_from <= clock.now_at and links.known_until > clock.now_at
),

-- A refusal is the person's, under whichever of their ids it was made, and holds for all of them.
people as (
    select
        refusals.campaign_id,
        refusals.customer_id
    from refusals

    union all

    select
        refusals.campaign_id,
        links.customer_id
    from refusals
    inner join links on refusals.customer_id = links.visitor_id
),

opt_outs as (
    select * from people

    union all

    select
        people.campaign_id,
        links.visitor_id as customer_id
    from people
    inner join links on people.customer_id = links.customer_id
)

select distinct
    campaign_id,
    {{ landmark.addressee('customer_id') }} as addressee
from opt_outs
where customer_id is not null
