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

withheld as (
    select
        windows.task,
        windows.as_of,
        max(silences.closed_at) as closed_at,
        min(case when silences.closed_at = {{ landmark.end_of_time() }} then silences.silent_from end) as silent_from
    from windows
    inner join {{ ref('landmark__task_feeds') }} as task_feeds on windows.task = task_feeds.task
    inner join {{ ref('landmark__silences') }} as silences
        on
            task_feeds.feed = silences.feed
            and windows.label_start < silences.silent_until
            and windows.label_end > silences.silent_from
    group by windows.task, windows.as_of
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
    least(newest_watermarks.complete_through, withheld.silent_from) as observed_through
from windows
inner join reached on windows.task = reached.task and windows.as_of = reached.as_of
cross join {{ ref('landmark__clock') }} as clock
left join withheld on windows.task = withheld.task and windows.as_of = withheld.as_of
left join newest_watermarks on windows.task = newest_watermarks.task
