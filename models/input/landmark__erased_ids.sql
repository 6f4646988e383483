with erasures as (
    select distinct id_hash from {{ landmark.state('erasures') }}
),

links as (
    {{ landmark.typed_rows('identities', keeps_erased=true) }}
)

select id_hash from erasures

union distinct

-- A source that still has an erased customer may link new visitors to them.
select {{ landmark.id_hash('links.visitor_id') }} as id_hash
from links
inner join erasures on {{ landmark.id_hash('links.customer_id') }} = erasures.id_hash
where links.visitor_id is not null
