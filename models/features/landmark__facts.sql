{{ config(materialized='landmark_view') }}

{% set plan = landmark.feature_plan() %}
{% set streams, pause_us = plan.streams, plan.pause_us %}
{% set units = streams | map(attribute='unit') | list %}
{% set event_us = landmark.micros('events.event_time') %}

with declared as (
    {{ landmark.inline_rows(
        {'stream_no': 'int', 'unit': 'string', 'event_type': 'string', 'reach_us': 'bigint'}, plan.stream_types
    ) }}
),

first_snapshot as (
    select {{ landmark.micros('min(as_of)') }} as as_of_us
    from {{ ref('landmark__spine') }}
    where {{ landmark.is_pending('as_of') }}
),

-- A stream that has only windows over it needs no event that is older than the longest of them, plus the pause that
-- tells whether the oldest one opens a session.
streams as (
    select
        declared.*,
        coalesce(first_snapshot.as_of_us - declared.reach_us, 0) as needed_from_us
    from declared
    cross join first_snapshot
),

events as (
    select * from {{ ref('landmark__events') }}
    where {{ landmark.in_batch('customer_id') }}
),

{%- set times %}
        {{ event_us }} as event_us,
        {{ landmark.micros('events.known_from') }} as known_us,
        {{ landmark.enters_us('events.event_time', 'events.known_from') }} as enters_us,
        {{ landmark.leaves_us('events.known_until') }} as leaves_us
{%- endset %}
{%- set passes_filter %}
    {%- for stream in streams if stream.where %}
        and (streams.stream_no != {{ stream.stream_no }} or {{ landmark.selects(stream) }})
    {%- endfor %}
{%- endset %}

-- Most facts are an event as it stands.
plain as (
    select
        events.customer_id as entity_id,
        streams.stream_no,
        case
            {%- for stream in streams if stream.unit == 'value' %}
            when streams.stream_no = {{ stream.stream_no }} then cast(events.{{ adapter.quote(stream.column) }} as string)
            {%- endfor %}
            when streams.unit = 'event' then null
            when streams.unit = 'order' then cast(events.source_no as string) || ':' || events.order_id
            when streams.unit = 'day' then cast(cast(events.event_time as date) as string)
            when streams.unit = 'week' then cast(cast(date_trunc('week', events.event_time) as date) as string)
        end as distinct_key,
        case
            {%- for stream in streams if stream.unit == 'event' and stream.column != 'value' %}
            when streams.stream_no = {{ stream.stream_no }} then try_cast(events.{{ adapter.quote(stream.column) }} as decimal(18, 4))
            {%- endfor %}
            when streams.unit = 'event' then events.value
        end as amount,
        {{- times }}
    from events
    inner join streams on events.event_type = streams.event_type and {{ event_us }} >= streams.needed_from_us
    where
        streams.unit not in ('gap', 'session') {{- passes_filter }}
        {%- for stream in streams if stream.unit == 'value' %}
        and (streams.stream_no != {{ stream.stream_no }} or events.{{ adapter.quote(stream.column) }} is not null)
        {%- endfor %}
)
{%- if 'gap' in units or 'session' in units %},

-- Gaps and sessions depend on the events before them.
sequenced as (
    select
        events.customer_id as entity_id,
        streams.stream_no,
        streams.unit = 'gap' as is_for_gaps,
        events.known_until = {{ landmark.end_of_time() }} as is_lasting,
        {{- times }}
    from events
    inner join streams on events.event_type = streams.event_type and {{ event_us }} >= streams.needed_from_us
    where streams.unit in ('gap', 'session') {{- passes_filter }}
)
{%- endif %}
{%- if 'gap' in units %},

-- A gap is recorded when an event becomes visible on a later day than all that were visible before it.
steps as (
    select
        *,
        max(event_us) over (
            partition by entity_id, stream_no
            order by enters_us, event_us, known_us
            rows between unbounded preceding and 1 preceding
        ) as previous_us
    from sequenced
    where is_for_gaps and enters_us < leaves_us
),

gaps as (
    select
        *,
        (
            {{ landmark.floor_micros('event_us', landmark.days()) }} - {{ landmark.floor_micros('previous_us', landmark.days()) }}
        ) / {{ landmark.days() }} as gap_days
    from steps
)
{%- endif %}
{%- if 'session' in units %},

-- An event opens a session for as long as no other is visible in the pause before it.
-- One that is never replaced ends that for good ...
openers as (
    select
        entity_id,
        stream_no,
        event_us,
        known_us,
        enters_us,
        least(leaves_us, min(case when is_lasting then enters_us end) over (
            partition by entity_id, stream_no
            order by event_us
            range between {{ pause_us }} preceding and {{ landmark.just_before() }}
        )) as opens_until_us
    from sequenced
    where not is_for_gaps
    qualify enters_us < opens_until_us
),

-- ... and one that is replaced interrupts it for a while. The opener's own end is its last interruption.
interruptions as (
    select
        openers.*,
        earlier.enters_us as from_us,
        earlier.leaves_us as until_us
    from openers
    inner join sequenced as earlier
        on
            openers.entity_id = earlier.entity_id
            and openers.stream_no = earlier.stream_no
            and openers.event_us > earlier.event_us
            and openers.event_us <= earlier.event_us + {{ pause_us }}
            and openers.opens_until_us > earlier.enters_us
    where not earlier.is_lasting and earlier.enters_us < earlier.leaves_us

    union all

    select
        *,
        opens_until_us as from_us,
        opens_until_us as until_us
    from openers
)
{%- endif %}

select * from plain
{%- if 'gap' in units %}

union all

select
    entity_id,
    stream_no,
    null as distinct_key,
    cast(gap_days as decimal(18, 4)) as amount,
    previous_us as event_us,
    known_us,
    enters_us,
    {{ landmark.leaves_us(landmark.end_of_time()) }} as leaves_us
from gaps
where gap_days > 0
{%- endif %}
{%- if 'session' in units %}

union all

select
    entity_id,
    stream_no,
    cast(event_us as string) as distinct_key,
    null as amount,
    event_us,
    known_us,
    greatest(enters_us, max(until_us) over (
        partition by entity_id, stream_no, event_us, known_us, opens_until_us
        order by from_us, until_us
        rows between unbounded preceding and 1 preceding
    )) as enters_us,
    from_us as leaves_us
from interruptions
{%- endif %}
