{% set fields = ['event_type', 'event_time', 'visitor_id', 'episode_id', 'order_id', 'item_id', 'category', 'campaign_id', 'quantity', 'value'] %}
{% for name in landmark.named_event_columns() %}
    {% do fields.append(adapter.quote(name)) %}
{% endfor %}
{% set columns = (['source_no', 'event_id', 'available_at'] + fields) | join(', ') %}

with arrivals as (
    select * from {{ ref('landmark__input_events') }}
),

links as (
    select * from {{ ref('landmark__links') }}
),

contacts as (
    select * from {{ ref('landmark__contacts') }}
),

-- A version holds until the next arrives. Versions that arrive together are ordered by their content.
versions as (
    select
        customer_id,
        {{ columns }},
        lead(available_at, 1, {{ landmark.end_of_time() }}) over same_event as superseded_at,
        available_at = first_value(available_at) over same_event as is_first_version
    from arrivals
    where event_id is not null
    window same_event as (partition by source_no, event_id order by available_at, customer_id, {{ fields | join(', ') }})

    union all

    select
        customer_id,
        {{ columns }},
        {{ landmark.end_of_time() }} as superseded_at,
        true as is_first_version
    from arrivals
    where event_id is null
),

-- A visitor stands in for the customer until the first link is known.
owners as (
    select
        visitor_id as linked_visitor_id,
        customer_id as owner_id,
        known_from as owned_from,
        known_until as owned_until
    from links

    union all

    select
        visitor_id as linked_visitor_id,
        visitor_id as owner_id,
        null as owned_from,
        min(known_from) as owned_until
    from links
    group by visitor_id
),

owned as (
    select
        coalesce(versions.customer_id, owners.owner_id, versions.visitor_id) as customer_id,
        {{ columns }},
        greatest(versions.available_at, owners.owned_from) as known_from,
        least(versions.superseded_at, owners.owned_until) as known_until,
        versions.is_first_version
    from versions
    left join owners on case when versions.customer_id is null then versions.visitor_id end = owners.linked_visitor_id
)

select * from owned
where known_from < known_until

union all

select
    customer_id,
    0 as source_no,
    null as event_id,
    available_at,
    {%- for field in fields %}
    {{ field if field in ['event_type', 'event_time', 'campaign_id'] else 'null as ' ~ field }},
    {%- endfor %}
    available_at as known_from,
    {{ landmark.end_of_time() }} as known_until,
    true as is_first_version
from contacts
