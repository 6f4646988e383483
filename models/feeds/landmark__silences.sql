{% set day = landmark.days() %}
{% set usual_days = 56 %}

-- Everything here is judged on what had arrived when the feed resumed, so a later build finds the same silences.
with feed_days as (
    select
        feed,
        cast({{ landmark.micros('event_day') }} / {{ day }} as int) as day_no,
        {{ landmark.next_hour('min(first_available_at)') }} as first_available_at
    from {{ ref('landmark__feed_days') }}
    group by 1, 2
),

outcome_days as (
    select
        *,
        min(first_available_at) over (
            partition by feed order by day_no rows between 1 following and unbounded following
        ) as passed_at
    from feed_days
    where feed in (select task_feeds.feed from {{ ref('landmark__task_feeds') }} as task_feeds)
),

-- A silence is the days between two that had rows before any later day did.
gaps as (
    select
        feed,
        lag(day_no) over (partition by feed order by day_no) + 1 as first_day_no,
        day_no as resumed_day_no,
        first_available_at as known_from
    from outcome_days
    where first_available_at <= coalesce(passed_at, first_available_at)
    qualify first_day_no < resumed_day_no
),

-- Rows by the day they happened and the hour by which they had arrived.
volumes as (
    select
        feed,
        cast({{ landmark.micros('event_day') }} / {{ day }} as int) as day_no,
        arrived_by,
        sum(row_count) as row_count,
        max(newest_at) as last_event_at
    from {{ ref('landmark__arrival_hours') }}
    group by 1, 2, 3
),

gap_days as (
    select
        *,
        {{ landmark.count_up_to('resumed_day_no - first_day_no + ' ~ (usual_days - 1)) }} as days_on
    from gaps
),

days_seen as (
    select
        gap_days.feed,
        gap_days.first_day_no,
        gap_days.resumed_day_no,
        gap_days.known_from,
        volumes.day_no,
        volumes.day_no >= gap_days.first_day_no as is_silent,
        sum(case when volumes.feed = gap_days.feed then volumes.row_count else 0 end) as own_rows,
        sum(case when volumes.feed != gap_days.feed then volumes.row_count else 0 end) as other_rows,
        max(case when volumes.feed = gap_days.feed then volumes.last_event_at end) as last_event_at
    from gap_days
    inner join volumes
        on
            gap_days.first_day_no - {{ usual_days }} + gap_days.days_on = volumes.day_no
            and gap_days.known_from >= volumes.arrived_by
    group by 1, 2, 3, 4, 5, 6
),

compared as (
    select
        *,
        avg(case when not is_silent then other_rows end) over (partition by feed, first_day_no) as usual_other_rows
    from days_seen
),

measured as (
    select
        feed,
        first_day_no,
        resumed_day_no,
        known_from,
        count(case when is_silent and other_rows >= usual_other_rows / 3 and other_rows > 0 then 1 end) as flowing_days,
        count(case when not is_silent then 1 end) as open_days,
        count(case when not is_silent and own_rows > 0 then 1 end) as active_days,
        min(case when not is_silent then own_rows end) as fewest_rows,
        avg(case when not is_silent then own_rows end) as usual_rows,
        max(last_event_at) as last_event_at
    from compared
    group by feed, first_day_no, resumed_day_no, known_from
),

-- A silence is abnormal if the feed's usual share of quiet days makes it most unlikely, or unlikely with many rows
-- missing. So is any day of a busy feed that has no quiet ones.
abnormal as (
    select
        *,
        (resumed_day_no - first_day_no) * active_days / open_days as expected_days
    from measured
    where
        active_days >= 5
        and (
            power((open_days - active_days + 0.5) / (open_days + 1), flowing_days)
            < case when flowing_days * usual_rows >= 50 then 1e-3 else 1e-7 end
            or (flowing_days > 0 and open_days >= 14 and fewest_rows >= 10)
        )
),

-- It closes once about as many of its days have rows as the feed would usually fill.
fills as (
    select
        abnormal.feed,
        abnormal.first_day_no,
        feed_days.first_available_at,
        row_number() over (partition by abnormal.feed, abnormal.first_day_no order by feed_days.first_available_at)
        >= abnormal.expected_days - 2 * sqrt(abnormal.expected_days * (1 - abnormal.active_days / abnormal.open_days))
            as is_enough
    from abnormal
    inner join feed_days
        on
            abnormal.feed = feed_days.feed
            and abnormal.first_day_no <= feed_days.day_no
            and abnormal.resumed_day_no > feed_days.day_no
),

filled as (
    select
        feed,
        first_day_no,
        min(first_available_at) as filled_at
    from fills
    where is_enough
    group by feed, first_day_no
),

vouched as (
    select
        event_type as feed,
        min(recorded_at) as vouched_at
    from {{ ref('landmark__input_watermarks') }}
    group by event_type
)

select
    abnormal.feed,
    -- A feed that stopped in the middle of a day was silent from about five usual waits after its last event.
    {{ landmark.from_micros(
        'least(abnormal.first_day_no * ' ~ day ~ ', '
        ~ landmark.micros('abnormal.last_event_at') ~ ' + cast(round(5 * ' ~ day ~ ' / abnormal.usual_rows) as bigint))'
    ) }} as silent_from,
    {{ landmark.from_micros('abnormal.resumed_day_no * ' ~ day) }} as silent_until,
    abnormal.known_from,
    least(filled.filled_at, vouched.vouched_at, {{ landmark.end_of_time() }}) as closed_at
from abnormal
left join filled on abnormal.feed = filled.feed and abnormal.first_day_no = filled.first_day_no
left join vouched on abnormal.feed = vouched.feed
where abnormal.known_from < coalesce(vouched.vouched_at, {{ landmark.end_of_time() }})
