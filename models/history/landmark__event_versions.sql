{% set fields, events = [], ref('landmark__input_events') %}
{% for name in landmark.plan().event_fields if name != 'event_time' %}{% do fields.append(adapter.quote(name)) %}{% endfor %}
{% set columns = fields | join(', ') %}
{% set by_content = ['available_at', 'customer_id', 'event_type', 'event_time'] + fields %}

with retractions as (
    select * from {{ ref('landmark__input_retractions') }}
),

linked as (
    select distinct visitor_id from {{ ref('landmark__links') }}
),

-- Only an event that comes again, or that may turn out to be another's, can be replaced. The rest need no sorting.
-- Each step reads the events itself, since an engine would first copy all of a step that several others share.
changing_hands as (
    select events.*
    from {{ events }} as events
    left join linked on events.customer_id = linked.visitor_id
    where events.customer_id is null or linked.visitor_id is not null
),

unsettled_ids as (
    select
        source_no,
        event_id
    from {{ events }}
    where event_id is not null
    group by source_no, event_id
    having count(*) > 1

    union distinct

    select
        source_no,
        event_id
    from changing_hands
    where event_id is not null

    union distinct

    select
        source_no,
        event_id
    from retractions
),

unsettled as (
    select events.*
    from {{ events }} as events
    inner join unsettled_ids on events.source_no = unsettled_ids.source_no and events.event_id = unsettled_ids.event_id
),

withdrawals as (
    select
        unsettled.source_no as withdrawn_source_no,
        unsettled.event_id as withdrawn_id,
        unsettled.available_at as withdrawn_version_at,
        min(retractions.available_at) as withdrawn_at
    from unsettled
    inner join retractions
        on
            unsettled.source_no = retractions.source_no
            and unsettled.event_id = retractions.event_id
            and unsettled.available_at < retractions.available_at
    group by unsettled.source_no, unsettled.event_id, unsettled.available_at
),

-- A version holds until the next arrives. Versions that arrive together are ordered by their content.
versions as (
    select
        unsettled.customer_id,
        {{ columns }},
        -- No event happened after it was first known, whatever date a later version bears.
        case
            when unsettled.event_time < first_value(unsettled.available_at) over same_type then unsettled.event_time
            else first_value(unsettled.event_time) over same_type
        end as event_time,
        least(lead(unsettled.available_at, 1, {{ landmark.end_of_time() }}) over same_event, withdrawals.withdrawn_at)
            as superseded_at,
        unsettled.available_at = first_value(unsettled.available_at) over same_event as is_first_version
    from unsettled
    left join withdrawals
        on
            unsettled.source_no = withdrawals.withdrawn_source_no
            and unsettled.event_id = withdrawals.withdrawn_id
            and unsettled.available_at = withdrawals.withdrawn_version_at
    window
        same_event as (partition by source_no, event_id order by {{ by_content | join(' nulls last, ') }} nulls last),
        same_type as (partition by source_no, event_id, event_type order by available_at, event_time)

    union all

    select
        customer_id,
        {{ columns }},
        event_time,
        {{ landmark.end_of_time() }} as superseded_at,
        true as is_first_version
    from changing_hands
    where event_id is null
),

-- An anonymous event goes with the sign-in that claims it, and a merged account's with the account.
owners as (
    select
        true as is_for_visitor,
        visitor_id as linked_id,
        customer_id as owner_id,
        claims_from,
        claims_until,
        known_from as owned_from,
        known_until as owned_until
    from {{ ref('landmark__claims') }}

    union all

    select
        false as is_for_visitor,
        visitor_id as linked_id,
        customer_id as owner_id,
        {{ landmark.start_of_time() }} as claims_from,
        {{ landmark.end_of_time() }} as claims_until,
        known_from as owned_from,
        known_until as owned_until
    from {{ ref('landmark__links') }}
),

owned as (
    select
        coalesce(owners.owner_id, versions.customer_id, versions.visitor_id) as customer_id,
        {%- for name in landmark.plan().event_fields %}
        versions.{{ adapter.quote(name) }},
        {%- endfor %}
        greatest(versions.available_at, owners.owned_from) as known_from,
        least(versions.superseded_at, owners.owned_until) as known_until,
        versions.is_first_version
    from versions
    left join owners
        on
            coalesce(versions.customer_id, versions.visitor_id) = owners.linked_id
            and (versions.customer_id is null) = owners.is_for_visitor
            and versions.event_time >= owners.claims_from
            and versions.event_time < owners.claims_until
)

select * from owned
where known_from < known_until
