{{ config(materialized='landmark_changed_rows', meta={'dated_by': 'as_of'}) }}

{% set key = 'task, customer_id, episode_id, as_of' %}

with matured as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        windows.label_start,
        windows.label_end,
        windows.matured_at
    from {{ ref('landmark__spine') }} as spine
    inner join {{ ref('landmark__label_windows') }} as windows on spine.task = windows.task and spine.as_of = windows.as_of
    where windows.matured_at is not null and {{ landmark.is_pending('spine.as_of') }}
),

-- What arrived before the label matured is all part of its first version.
outcomes as (
    select
        outcomes.task,
        outcomes.customer_id,
        outcomes.episode_id,
        outcomes.as_of,
        outcomes.outcome_at,
        outcomes.is_indeterminate,
        outcomes.order_key,
        outcomes.event_count,
        outcomes.value_count,
        outcomes.value,
        windows.matured_at,
        greatest(outcomes.known_from, windows.matured_at) as counts_from,
        outcomes.known_until as counts_until
    from {{ ref('landmark__outcomes') }} as outcomes
    inner join {{ ref('landmark__label_windows') }} as windows on outcomes.task = windows.task and outcomes.as_of = windows.as_of
    -- A gap counts no event. It ends a survival time, but the label's window alone says whether it matters to the label.
    where
        outcomes.event_count > 0
        and outcomes.outcome_at < windows.label_end
        and outcomes.known_until > windows.matured_at
        and {{ landmark.is_pending('outcomes.as_of') }}
),

moments as (
    select {{ key }}, matured_at as moment_at from outcomes
    union distinct
    select {{ key }}, counts_from as moment_at from outcomes
    union distinct
    select {{ key }}, counts_until as moment_at from outcomes
    where counts_until <= (select clock.now_at from {{ ref('landmark__clock') }} as clock)
),

tallies as (
    select
        moments.task,
        moments.customer_id,
        moments.episode_id,
        moments.as_of,
        moments.moment_at,
        min(case when not outcomes.is_indeterminate then outcomes.outcome_at end) as first_at,
        sum(case when not outcomes.is_indeterminate then outcomes.event_count end) as event_count,
        -- An event with no order id is an order of its own.
        count(distinct case when not outcomes.is_indeterminate then outcomes.order_key end)
        + sum(case when not outcomes.is_indeterminate and outcomes.order_key is null then outcomes.event_count else 0 end)
            as order_count,
        sum(case when not outcomes.is_indeterminate then outcomes.value_count end) as value_count,
        cast(sum(case when not outcomes.is_indeterminate then outcomes.value end) as double) as total_value,
        bool_or(outcomes.is_indeterminate) as has_indeterminate
    from moments
    left join outcomes
        on
            moments.task = outcomes.task
            and moments.customer_id = outcomes.customer_id
            and moments.episode_id = outcomes.episode_id
            and moments.as_of = outcomes.as_of
            and moments.moment_at >= outcomes.counts_from
            and moments.moment_at < outcomes.counts_until
    where moments.moment_at <= (select clock.now_at from {{ ref('landmark__clock') }} as clock)
    group by moments.task, moments.customer_id, moments.episode_id, moments.as_of, moments.moment_at
),

states as (
    select
        matured.task,
        matured.customer_id,
        matured.episode_id,
        matured.as_of,
        matured.label_end,
        coalesce(tallies.moment_at, matured.matured_at) as label_available_at,
        cast(case
            when tallies.first_at is null and tallies.has_indeterminate then null
            when tasks.agg = 'sum' then coalesce(tallies.total_value, 0)
            when tasks.agg = 'count' then coalesce(tallies.event_count, 0)
            when tasks.agg = 'orders' then coalesce(tallies.order_count, 0)
            when tasks.agg = 'mean' then tallies.total_value / nullif(tallies.value_count, 0)
            when (tallies.first_at is null) = tasks.is_absent then 1
            else 0
        end as double) as label,
        {{ landmark.days_between('matured.label_start', 'tallies.first_at') }} as duration,
        case when not tasks.predicts_value then null when tallies.first_at is null then 0 else tallies.total_value end
            as outcome_value,
        tallies.moment_at is not null as has_outcomes
    from matured
    inner join {{ ref('landmark__tasks') }} as tasks on matured.task = tasks.task
    left join tallies
        on
            matured.task = tallies.task
            and matured.customer_id = tallies.customer_id
            and matured.episode_id = tallies.episode_id
            and matured.as_of = tallies.as_of
),

changes as (
    select *
    from states
    where has_outcomes
    window in_order as (partition by {{ key }} order by label_available_at)
    qualify
        lag(label_available_at) over in_order is null
        or label is distinct from lag(label) over in_order
        or duration is distinct from lag(duration) over in_order
        or outcome_value is distinct from lag(outcome_value) over in_order
),

-- A row that never had an outcome has one version, which spares most rows the sort.
versions as (
    select
        *,
        row_number() over in_order as label_version,
        lead(label_available_at, 1, {{ landmark.end_of_time() }}) over in_order as label_superseded_at
    from changes
    window in_order as (partition by {{ key }} order by label_available_at)

    union all

    select
        *,
        1 as label_version,
        {{ landmark.end_of_time() }} as label_superseded_at
    from states
    where not has_outcomes
)

select
    {{ key }},
    cast(label_version as int) as label_version,
    label,
    label is null as is_indeterminate,
    duration,
    outcome_value,
    label_end,
    label_available_at,
    label_superseded_at
from versions
