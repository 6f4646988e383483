with decision_times as (
    select distinct
        task,
        as_of
    from {{ ref('landmark__spine') }}
),

windows as (
    select
        decision_times.task,
        decision_times.as_of,
        {{ landmark.label_start('decision_times.as_of') }} as label_start,
        {{ landmark.label_end('decision_times.as_of') }} as label_end,
        tasks.predicts_survival,
        tasks.follow_up_days
    from decision_times
    inner join {{ ref('landmark__tasks') }} as tasks on decision_times.task = tasks.task
),

-- On one line of event time, the first watermark at or past a window's end is the one that matured it.
timeline as (
    select
        task,
        as_of,
        label_end as point_at,
        null as recorded_at
    from windows

    union all

    select
        task,
        null as as_of,
        complete_through as point_at,
        recorded_at
    from {{ ref('landmark__task_watermarks') }}
),

reached as (
    select
        task,
        as_of,
        min(recorded_at) over (partition by task order by point_at desc, as_of nulls first rows unbounded preceding) as reached_at
    from timeline
    qualify as_of is not null
),

-- A label rests on its outcome window, of which a twentieth may be missing. Where a population asks that an event be
-- lacking, a gap lets in customers who do not belong, so the label rests on that window too, as a feature would.
spans as (
    select
        windows.task,
        windows.as_of,
        task_feeds.feed,
        true as is_outcome,
        {{ landmark.micros('windows.label_start') }} / {{ landmark.days() }} as from_day,
        {{ landmark.micros('windows.label_end') }} / {{ landmark.days() }} as until_day,
        0.05 as bearable_share
    from windows
    inner join {{ ref('landmark__task_feeds') }} as task_feeds on windows.task = task_feeds.task

    union all

    select
        windows.task,
        windows.as_of,
        rules.event_type as feed,
        false as is_outcome,
        {{ landmark.micros('windows.as_of') }} / {{ landmark.days() }} - rules.days as from_day,
        {{ landmark.micros('windows.as_of') }} / {{ landmark.days() }} as until_day,
        0.25 as bearable_share
    from windows
    inner join {{ ref('landmark__population_rules') }} as rules on windows.task = rules.task
    where rules.purpose = 'population' and not rules.is_wanted and rules.days is not null
),

-- Each missing day uses up a part of what its span can bear.
missing as (
    select
        spans.task,
        spans.as_of,
        spans.feed,
        spans.is_outcome,
        missing_days.day_no,
        missing_days.known_from,
        missing_days.closed_at,
        reached.reached_at,
        cast(
            missing_days.lost_days
            * (least(missing_days.day_no + 1, spans.until_day) - greatest(missing_days.day_no, spans.from_day))
            / (spans.bearable_share * (spans.until_day - spans.from_day)) as decimal(18, 6)
        ) as burden
    from spans
    inner join reached on spans.task = reached.task and spans.as_of = reached.as_of
    inner join {{ ref('landmark__missing_days') }} as missing_days
        on spans.feed = missing_days.feed and spans.from_day < missing_days.day_no + 1 and spans.until_day > missing_days.day_no
    where missing_days.closed_at > coalesce(reached.reached_at, missing_days.known_from)
),

-- Only what was known to be missing when the watermark came can hold a label back, and does until the rest is bearable.
unbearable as (
    select *
    from missing
    where known_from <= coalesce(reached_at, known_from)
    qualify sum(burden) over (partition by task, as_of, feed, is_outcome order by closed_at desc) > 1
),

withheld as (
    select
        task,
        as_of,
        max(closed_at) as closed_at,
        min(case when is_outcome and closed_at = {{ landmark.end_of_time() }} then day_no end) as first_day_no
    from unbearable
    group by task, as_of
),

newest_watermarks as (
    select
        task,
        max(complete_through) as complete_through
    from {{ ref('landmark__task_watermarks') }}
    group by task
)

select
    windows.task,
    windows.as_of,
    windows.label_start,
    windows.label_end,
    case
        when windows.predicts_survival
            then coalesce({{ landmark.add_days('windows.label_start', 'windows.follow_up_days') }}, {{ landmark.end_of_time() }})
        else windows.label_end
    end as follow_up_end,
    case
        when reached.reached_at is not null and greatest(reached.reached_at, withheld.closed_at) <= clock.now_at
            then greatest(reached.reached_at, withheld.closed_at)
    end as matured_at,
    least(newest_watermarks.complete_through, {{ landmark.day_start('withheld.first_day_no') }}) as observed_through
from windows
inner join reached on windows.task = reached.task and windows.as_of = reached.as_of
cross join {{ ref('landmark__clock') }} as clock
left join withheld on windows.task = withheld.task and windows.as_of = withheld.as_of
left join newest_watermarks on windows.task = newest_watermarks.task
