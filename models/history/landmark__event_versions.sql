{% set fields = [] %}
{% for name in landmark.plan().event_fields %}{% do fields.append(adapter.quote(name)) %}{% endfor %}
{% set columns = fields | join(', ') %}

with links as (
    select * from {{ ref('landmark__links') }}
),

-- Only an event that comes again, or that has no customer yet, can be replaced. The rest need no sorting.
unsettled_ids as (
    select
        source_no,
        event_id
    from {{ ref('landmark__input_events') }}
    where event_id is not null
    group by source_no, event_id
    having count(*) > 1 or count(customer_id) = 0
),

unsettled as (
    select arrivals.*
    from {{ ref('landmark__input_events') }} as arrivals
    inner join unsettled_ids on arrivals.source_no = unsettled_ids.source_no and arrivals.event_id = unsettled_ids.event_id
),

-- A version holds until the next arrives. Versions that arrive together are ordered by their content.
versions as (
    select
        customer_id,
        {{ columns }},
        lead(available_at, 1, {{ landmark.end_of_time() }}) over same_event as superseded_at,
        available_at = first_value(available_at) over same_event as is_first_version
    from unsettled
    window same_event as (
        partition by source_no, event_id
        order by available_at, customer_id nulls last, {{ fields | join(' nulls last, ') }} nulls last
    )

    union all

    select
        customer_id,
        {{ columns }},
        {{ landmark.end_of_time() }} as superseded_at,
        true as is_first_version
    from {{ ref('landmark__input_events') }}
    where event_id is null and customer_id is null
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
