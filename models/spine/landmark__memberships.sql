{% set plan = landmark.plan() %}

with rules as (
    select * from {{ ref('landmark__population_rules') }}
),

-- A rule that names no type accepts anything that the customer did.
event_rules as (
    select
        rules.task,
        rules.purpose,
        rules.rule,
        rules.is_wanted,
        vocabulary.word as event_type,
        cast(rules.days * {{ landmark.days() }} as bigint) as length_us
    from rules
    inner join {{ ref('landmark__vocabulary') }} as vocabulary
        on coalesce(
            rules.event_type = vocabulary.word,
            vocabulary.word not in ({{ landmark.literals(plan.occasional_feeds) }})
        )
    where vocabulary.kind = 'event' and rules.attribute is null
),

-- Rules that ask the same of the events share one pass over them.
questions as (
    select
        event_type,
        length_us,
        cast(row_number() over (order by event_type, length_us) as int) as question_no
    from event_rules
    group by event_type, length_us
),

event_spans as (
    select
        questions.question_no,
        events.customer_id,
        {{ landmark.enters_us('events.event_time', 'events.known_from') }} as enters_us,
        least({{ landmark.leaves_us('events.known_until') }}, {{ landmark.micros('events.event_time') }} + questions.length_us)
            as leaves_us
    from {{ ref('landmark__events') }} as events
    inner join questions on events.event_type = questions.event_type
),

period_spans as (
    select
        question_no,
        customer_id,
        min(enters_us) as enters_us,
        max(leaves_us) as leaves_us
    from event_spans
    where enters_us < leaves_us
    group by question_no, customer_id, {{ landmark.period_start('leaves_us', plan.period) }}
),

spans as (
    select
        event_rules.task,
        event_rules.purpose,
        event_rules.rule,
        event_rules.is_wanted,
        period_spans.customer_id,
        period_spans.enters_us,
        period_spans.leaves_us
    from period_spans
    inner join questions on period_spans.question_no = questions.question_no
    inner join event_rules
        on questions.event_type = event_rules.event_type and questions.length_us is not distinct from event_rules.length_us

    union all

    select
        rules.task,
        rules.purpose,
        rules.rule,
        rules.is_wanted,
        attributes.customer_id,
        {{ landmark.micros('attributes.known_from') }} - 1 as enters_us,
        {{ landmark.leaves_us('attributes.known_until') }} as leaves_us
    from {{ ref('landmark__attributes') }} as attributes
    inner join rules on attributes.attribute = rules.attribute and lower(attributes.value) = rules.value
),

-- Spans that overlap merge, so that a snapshot meets a rule at most once.
marked as (
    select
        *,
        case
            when enters_us <= max(leaves_us) over (
                partition by task, purpose, rule, customer_id
                order by enters_us, leaves_us
                rows between unbounded preceding and 1 preceding
            ) then 0
            else 1
        end as opens_run
    from spans
),

-- Equal spans come in any order, so the frame is a range: all of them join the run that one of them opens.
runs as (
    select
        *,
        sum(opens_run) over (
            partition by task, purpose, rule, customer_id
            order by enters_us, leaves_us
            range between unbounded preceding and current row
        ) as run_no
    from marked
)

select
    task,
    purpose,
    rule,
    is_wanted,
    customer_id,
    {{ landmark.from_micros('min(enters_us) + 1') }} as met_from,
    {{ landmark.from_micros('max(leaves_us) + 1') }} as met_until
from runs
group by task, purpose, rule, is_wanted, customer_id, run_no
