{% set plan = landmark.plan() %}
{% set yes, no = landmark.literals(plan.yes_words), landmark.literals(plan.no_words) %}

with clock as (
    select * from {{ ref('landmark__clock') }}
),

rules as (
    select * from {{ ref('landmark__campaign_rules') }}
),

attribute_rows as (
    select * from {{ ref('landmark__typed_attributes') }}
    where attribute in (select rules.subject from rules) and customer_id is not null
),

-- Read at the moment of the build, which may be days after the snapshot.
standing as (
    select attributes.*
    from {{ ref('landmark__attributes') }} as attributes
    inner join clock on attributes.known_from <= clock.now_at and attributes.known_until > clock.now_at
),

newest as (
    select
        attribute_rows.customer_id,
        attribute_rows.attribute,
        max(attribute_rows.valid_from) as valid_from
    from attribute_rows
    inner join clock on greatest(attribute_rows.valid_from, attribute_rows.available_at) <= clock.now_at
    where attribute_rows.exclusion_reason is null
    group by attribute_rows.customer_id, attribute_rows.attribute
),

-- Each value that may be a customer's last word: the standing one, one whose row has no usable date, and one
-- that has only a date, which is the standing one's day.
possible as (
    select
        customer_id,
        attribute,
        lower(value) as value,
        is_conflicting,
        true as is_standing
    from standing

    union all

    select
        attribute_rows.customer_id,
        attribute_rows.attribute,
        lower(attribute_rows.value) as value,
        false as is_conflicting,
        false as is_standing
    from attribute_rows
    cross join clock
    left join newest on attribute_rows.customer_id = newest.customer_id and attribute_rows.attribute = newest.attribute
    where
        attribute_rows.exclusion_reason is not null
        or (
            attribute_rows.is_date_only
            and attribute_rows.available_at <= clock.now_at
            and newest.valid_from > attribute_rows.valid_from
            and newest.valid_from < {{ landmark.add_days('attribute_rows.valid_from', 1) }}
        )
),

-- A yes-or-no suppression lets through only a plain answer the other way.
judged as (
    select
        rules.campaign_id,
        rules.rule,
        possible.customer_id,
        possible.is_conflicting,
        possible.is_standing,
        bool_or(coalesce(
            rules.value = possible.value
            or (rules.rule = 'suppress_attribute' and rules.answer and possible.value not in ({{ no }}))
            or (rules.rule = 'suppress_attribute' and not rules.answer and possible.value not in ({{ yes }})),
            false
        )) as is_match
    from rules
    inner join possible on rules.subject = possible.attribute
    where rules.rule != 'suppress_event'
    group by
        rules.campaign_id, rules.rule, rules.subject, possible.customer_id, possible.value, possible.is_conflicting,
        possible.is_standing
),

events as (
    select
        events.customer_id,
        events.event_type,
        events.event_time
    from {{ ref('landmark__events') }} as events
    inner join clock on events.known_from <= clock.now_at and events.known_until > clock.now_at

    union all

    select
        coalesce(customer_id, visitor_id) as customer_id,
        event_type,
        null as event_time
    from {{ ref('landmark__typed_events') }}
    where exclusion_reason is not null or cast(event_time as date) in (
        select profile.event_day from {{ ref('landmark__input_profile') }} as profile
        where profile.rule = 'stray_time'
    )
),

refusals as (
    select
        campaign_id,
        customer_id
    from judged
    where case rule
        when 'suppress_attribute' then is_match or is_conflicting
        when 'consent' then not is_match or is_conflicting
        -- The standing value of a task's targeting is judged at the snapshot, by the spine.
        else not is_match and not is_standing
    end

    union distinct

    select
        rules.campaign_id,
        events.customer_id
    from rules
    inner join events on rules.subject = events.event_type
    cross join clock
    where
        rules.rule = 'suppress_event'
        and coalesce({{ landmark.days_between('events.event_time', 'clock.now_at') }} <= rules.within_days, true)
),

links as (
    select links.*
    from {{ ref('landmark__links') }} as links
    inner join clock on links.known_from <= clock.now_at and links.known_until > clock.now_at
),

-- A refusal is the person's, under whichever of their ids it was made.
opt_outs as (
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
)

select distinct
    campaign_id,
    {{ landmark.addressee('customer_id') }} as addressee
from opt_outs
where customer_id is not null
