{% set erasures = landmark.state('erasures') %}
{% set events = landmark.input_plan().inputs.get('events', {}).get('kinds', {}) %}

with erasures as (
    select distinct id_hash from {{ erasures }}
)

{#- The sources are read once more only if somebody has been erased. #}
{%- if landmark.query_rows(erasures, 'select 1 from ' ~ erasures ~ ' limit 1') %},

identities as (
    {{ landmark.typed_rows('identities', keeps_erased=true) }}
),

events as (
    {{ landmark.typed_rows('events', keeps_erased=true) }}
),

links as (
    select
        visitor_id,
        customer_id
    from identities

    union distinct

    select
        {{ 'visitor_id' if 'visitor_id' in events else 'null as visitor_id' }},
        customer_id
    from events
)

-- A source that still has an erased customer may link new visitors to them. An id that is both a customer's and a
-- visitor's is somebody else.
select {{ landmark.id_hash('links.visitor_id') }} as id_hash
from links
inner join erasures on {{ landmark.id_hash('links.customer_id') }} = erasures.id_hash
where
    links.visitor_id is not null
    {%- if 'visitor_id' in events %}
    and not (
        links.visitor_id in (
            select events.customer_id from events
            where events.customer_id != coalesce(events.visitor_id, '')
        )
        and links.visitor_id in (select events.visitor_id from events where events.visitor_id is not null)
    )
    {%- endif %}

union distinct
{%- endif %}

select id_hash from erasures
