{%- set plan = landmark.plan().get('gaps', {}) -%}
{%- set is_month_end = '(day(' ~ landmark.day_start('day_no') ~ ') > 28)' -%}
-- The one rule for what a feed had not delivered. No step dates anything before it could be known.
-- `lost_days` is how much a day lacks, in average days of its feed.
with holidays as (
    {{ landmark.inline_rows({'first_day': 'int', 'end_day': 'int', 'year_days': 'int'}, plan.holidays) }}
),

-- A shortfall is in spreads. A day is short if it is empty, or lacks a third of its visits beyond chance.
-- Billing often leaves out the days that not every month has.
measured as (
    select
        *,
        (sqrt(usual_count) - sqrt(visit_count)) / spread as shortfall,
        (visit_count = 0 or (3 * visit_count <= 2 * usual_count and sqrt(usual_count) - sqrt(visit_count) >= 1))
        and (
            not {{ is_month_end }}
            or max(case when {{ is_month_end }} then visit_count end) over (partition by feed order by day_no) > 0
        ) as is_short
    from {{ ref('landmark__due_days') }}
    where cause is distinct from 'loss'
),

-- A run is the short days in a row. One low day that follows a short one does not end it.
marked as (
    select
        *,
        coalesce(shortfall is not null and (is_short or (shortfall >= 1 and lag(is_short) over in_order)), false) as is_in_run,
        avg(shortfall) over (partition by feed order by day_no rows between 2 preceding and current row) as recent_shortfall,
        lead(due_at, 35) over in_order as later_due_at
    from measured
    window in_order as (partition by feed order by day_no)
),

-- A run is numbered by the day before it, and is settled five weeks after the next whole day.
numbered as (
    select
        *,
        max(case when not is_in_run then day_no end) over (partition by feed order by day_no) as run_no,
        min(case when not is_in_run then later_due_at end) over (partition by feed order by day_no desc) as settled_at
    from marked
),

-- Surprise is about minus the logarithm of a day's chance: that of its silent hours, or of its fall from the days
-- before the run. Business also ebbs, so a fall surprises only for a week. However much a feed varies, an empty day
-- is at least as unlikely as it would be at the lowest volume seen.
surprises as (
    select
        *,
        greatest(
            silent_share * usual_count / power(spread, 2) / 4,
            case
                when day_no - run_no <= 7
                    then power(greatest(shortfall - greatest(first_value(recent_shortfall) over so_far, 0), 0), 2) / 4
            end,
            case when visit_count = 0 then lowest_count end
        ) as surprise
    from numbered
    window so_far as (partition by feed, run_no order by day_no)
),

short_days as (
    select
        *,
        round(sum(case when cause is null then surprise end) over (partition by feed, run_no order by day_no), 6)
            as surprise_so_far
    from surprises
    where is_short and usual_count > visit_count
),

latecomers as (
    select
        short_days.feed,
        short_days.run_no,
        short_days.day_no,
        arrivals.arrived_by,
        arrivals.visit_count
    from short_days
    inner join {{ ref('landmark__arrival_hours') }} as arrivals
        on
            short_days.feed = arrivals.feed
            and short_days.day_no = {{ landmark.day_no('arrivals.event_day') }}
            and short_days.due_at < arrivals.arrived_by
),

-- Trade may wind down before a closure, which is therefore dated from its first empty day.
runs as (
    select
        feed,
        run_no,
        coalesce(min(day_no) filter (where visit_count = 0), min(day_no)) as first_day,
        max(day_no) + 1 as end_day,
        min(visit_count) = 0 as has_empty_day,
        sum(usual_count - visit_count) as lacking_count,
        min(settled_at) as settled_at
    from short_days
    group by feed, run_no
    having round(sum(surprise), 6) >= 5
),

-- A run that late rows did not fill in five weeks may be a yearly closure. A holiday such as the fourth Thursday of a
-- month comes round a week later in some years.
closures as (
    select
        runs.feed,
        runs.run_no,
        runs.first_day,
        runs.end_day,
        runs.has_empty_day,
        runs.lacking_count,
        runs.settled_at,
        coalesce(holidays.year_days, 364) + years.extra_days as year_days,
        greatest(2, (runs.end_day - runs.first_day) / 2) as leeway_days
    from runs
    inner join (values (0), (7)) as years (extra_days) on years.extra_days = 0 or runs.end_day - runs.first_day <= 4
    left join holidays on runs.first_day >= holidays.first_day and runs.end_day <= holidays.end_day
    left join latecomers
        on runs.feed = latecomers.feed and runs.run_no = latecomers.run_no and runs.settled_at >= latecomers.arrived_by
    where runs.settled_at is not null
    group by 1, 2, 3, 4, 5, 6, 7, 8, 9
    having 2 * coalesce(sum(latecomers.visit_count), 0) < runs.lacking_count
),

-- A run is a gap once it is most unlikely, on a day that lies neither in last year's closure nor, in a feed too young
-- to have shown its own, in a holiday.
gaps as (
    select
        short_days.feed,
        short_days.run_no,
        min(short_days.due_at) as known_from,
        min_by(short_days.daily_count, short_days.day_no) as daily_count
    from short_days
    left join closures
        on
            short_days.feed = closures.feed
            and short_days.due_at >= closures.settled_at
            and short_days.day_no >= closures.first_day + closures.year_days - closures.leeway_days
            and short_days.day_no < closures.end_day + closures.year_days + closures.leeway_days
            and (short_days.visit_count > 0 or closures.has_empty_day)
    left join holidays
        on short_days.age_days < 420 and short_days.day_no >= holidays.first_day and short_days.day_no < holidays.end_day
    where short_days.surprise_so_far >= 14 and closures.feed is null and holidays.first_day is null
    group by short_days.feed, short_days.run_no
),

-- A busy day is a part by itself. Thin days may truly be empty, so those of one gap are one part.
gap_days as (
    select
        short_days.*,
        greatest(gaps.known_from, short_days.due_at) as known_from,
        gaps.daily_count as earlier_daily_count,
        case when short_days.usual_count >= 40 * power(short_days.spread, 2) then short_days.day_no else gaps.run_no end
            as part_no
    from short_days
    inner join gaps on short_days.feed = gaps.feed and short_days.run_no = gaps.run_no
    where short_days.cause is null
),

-- To be filled, a part is owed half of what it lacks; a single day, which varies more, a third.
owed as (
    select
        feed,
        part_no,
        due_at as changed_at,
        cast((usual_count - visit_count) / case when part_no = day_no then 3 else 2 end as decimal(18, 5)) as visit_count
    from gap_days

    union all

    select
        gap_days.feed,
        gap_days.part_no,
        latecomers.arrived_by as changed_at,
        -latecomers.visit_count as visit_count
    from gap_days
    inner join latecomers on gap_days.feed = latecomers.feed and gap_days.day_no = latecomers.day_no
),

fills as (
    select *
    from owed
    qualify sum(visit_count) over (partition by feed, part_no order by changed_at) <= 0
),

-- A day is no longer missing once its part is filled, ...
closings as (
    select
        gap_days.feed,
        gap_days.day_no,
        fills.changed_at as closed_at
    from gap_days
    inner join fills on gap_days.feed = fills.feed and gap_days.part_no = fills.part_no and gap_days.due_at <= fills.changed_at

    union all

    -- ... or a stated watermark vouches for it, ...
    select
        gap_days.feed,
        gap_days.day_no,
        stated.recorded_at as closed_at
    from gap_days
    inner join {{ ref('landmark__input_watermarks') }} as stated
        on gap_days.feed = stated.event_type and gap_days.day_no < {{ landmark.day_no('stated.complete_through') }}

    union all

    -- ... or its gap has come round a year later, and so was a closure, ...
    select
        gap_days.feed,
        gap_days.day_no,
        later.settled_at as closed_at
    from gap_days
    inner join closures as own on gap_days.feed = own.feed and gap_days.run_no = own.run_no
    inner join closures as later
        on
            own.feed = later.feed
            and own.has_empty_day = later.has_empty_day
            and abs(later.first_day - own.first_day - own.year_days) <= least(own.leeway_days, later.leeway_days)
            and abs(later.end_day - own.end_day - own.year_days) <= least(own.leeway_days, later.leeway_days)

    union all

    -- ... or it had rows, and a quarter later the feed still runs that low.
    select
        gap_days.feed,
        gap_days.day_no,
        later.due_at as closed_at
    from gap_days
    inner join measured as later on gap_days.feed = later.feed and gap_days.run_no + 91 = later.day_no
    where gap_days.visit_count > 0 and 3 * later.daily_count <= 2 * gap_days.earlier_daily_count
),

first_closings as (
    select
        feed,
        day_no,
        min(closed_at) as closed_at
    from closings
    group by feed, day_no
)

select
    gap_days.feed,
    gap_days.run_no as gap_no,
    gap_days.day_no,
    false as is_declared,
    gap_days.visit_count,
    gap_days.usual_count,
    cast((gap_days.usual_count - gap_days.visit_count) / gap_days.daily_count as decimal(18, 4)) as lost_days,
    gap_days.known_from,
    coalesce(first_closings.closed_at, {{ landmark.end_of_time() }}) as closed_at
from gap_days
left join first_closings on gap_days.feed = first_closings.feed and gap_days.day_no = first_closings.day_no
where gap_days.known_from < coalesce(first_closings.closed_at, {{ landmark.end_of_time() }})

union all

select
    feed,
    day_no - row_number() over (partition by feed order by day_no) as gap_no,
    day_no,
    true as is_declared,
    visit_count,
    usual_count,
    1 as lost_days,
    {{ landmark.day_start('day_no') }} as known_from,
    {{ landmark.end_of_time() }} as closed_at
from {{ ref('landmark__due_days') }}
where cause = 'loss'
