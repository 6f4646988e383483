{% set plan = landmark.plan() %}
{% set versioned = landmark.input_plan().inputs.get('attributes', {}).get('sources', [])
    | selectattr('contract.is_wide') | map(attribute='number') %}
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
    from {{ ref('landmark__attribute_versions') }} as attributes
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

-- Refusals that published runs read. An event has no value.
remembered as (
    select
        {{ landmark.logged_id('refusal_log.customer_id') }} as customer_id,
        refusal_log.subject,
        refusal_log.value,
        refusal_log.stated_at
    from {{ landmark.state('refusal_log') }} as refusal_log
    inner join {{ ref('landmark__build') }} as build on refusal_log.dataset = build.dataset
    inner join clock on refusal_log.recorded_at <= clock.now_at
),

-- Each value that may be a customer's last word: the standing one, a refusal that has vanished with nothing newer
-- in its place, one whose row has no usable date, and one that has only a date, which is today or the standing one's day.
possible as (
    select
        standing.customer_id,
        standing.attribute,
        lower(standing.value) as value,
        standing.is_conflicting,
        true as is_standing,
        case when standing.value is not null and not standing.is_conflicting then newest.valid_from end as stated_at
    from standing
    left join newest on standing.customer_id = newest.customer_id and standing.attribute = newest.attribute

    union all

    select
        remembered.customer_id,
        remembered.subject as attribute,
        remembered.value,
        false as is_conflicting,
        true as is_standing,
        null as stated_at
    from remembered
    left join newest on remembered.customer_id = newest.customer_id and remembered.subject = newest.attribute
    where remembered.value is not null and coalesce(newest.valid_from < remembered.stated_at, true)

    union all

    select
        attribute_rows.customer_id,
        attribute_rows.attribute,
        lower(attribute_rows.value) as value,
        false as is_conflicting,
        false as is_standing,
        case
            when attribute_rows.value is null then null
            when attribute_rows.exclusion_reason is null and attribute_rows.valid_from >= timestamp '1971-01-01'
                then {{ landmark.add_days('attribute_rows.valid_from', 1) }}
            else clock.now_at
        end as stated_at
    from attribute_rows
    cross join clock
    left join newest on attribute_rows.customer_id = newest.customer_id and attribute_rows.attribute = newest.attribute
    where
        attribute_rows.exclusion_reason is not null
        -- Exports write a missing date as the start of 1970. In a table of versions, that is the first version's.
        or (
            abs({{ landmark.micros('attribute_rows.valid_from') }}) < {{ landmark.days() }}
            and attribute_rows.source_no not in ({{ ([0] + versioned | list) | join(', ') }})
        )
        or (
            attribute_rows.is_date_only
            and attribute_rows.available_at <= clock.now_at
            and newest.valid_from > attribute_rows.valid_from
            and newest.valid_from < {{ landmark.add_days('attribute_rows.valid_from', 1) }}
        )
        or ({{ landmark.is_dated_today('attribute_rows') }} and attribute_rows.valid_from <= clock.now_at)
),

-- A yes-or-no suppression lets through only a plain answer the other way.
judged as (
    select
        rules.campaign_id,
        rules.rule,
        rules.subject,
        possible.customer_id,
        possible.value,
        possible.is_conflicting,
        possible.is_standing,
        possible.stated_at,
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
        possible.is_standing, possible.stated_at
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
        remembered.customer_id,
        remembered.subject as event_type,
        remembered.stated_at as event_time
    from remembered
    left join {{ ref('landmark__events') }} as versions
        on
            remembered.customer_id = versions.customer_id
            and remembered.subject = versions.event_type
            and remembered.stated_at = versions.event_time
    where remembered.value is null and versions.customer_id is null

    union all

    select
        coalesce(customer_id, visitor_id) as customer_id,
        event_type,
        case when exclusion_rule in ('negative', 'not_finite', 'undecided', 'contested', 'retraction') then event_time end
            as event_time
    from {{ ref('landmark__typed_events') }}
    where exclusion_rule != 'doubled' or cast(event_time as date) in (
        select profile.event_day from {{ ref('landmark__input_profile') }} as profile
        where profile.rule = 'stray_time'
    )

    union all

    select
        coalesce(typed.customer_id, typed.visitor_id) as customer_id,
        typed.event_type,
        typed.event_time
    from {{ ref('landmark__typed_events') }} as typed
    inner join clock on {{ landmark.is_dated_today('typed') }}
)

-- `stated_at` is set on a refusal that has no end, and so is remembered. One with no date has that of this build.
select
    campaign_id,
    customer_id,
    subject,
    value,
    stated_at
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
    events.customer_id,
    rules.subject,
    null as value,
    case when rules.within_days is null then coalesce(events.event_time, clock.now_at) end as stated_at
from rules
inner join events on rules.subject = events.event_type
cross join clock
where
    rules.rule = 'suppress_event'
    and coalesce({{ landmark.days_between('events.event_time', 'clock.now_at') }} <= rules.within_days, true)
