{%- set plan = landmark.plan().get('gaps', {}) -%}
{%- set day, hour = landmark.days(), landmark.days(1 / 24) -%}
{%- set watches = range(8) -%}
-- A day's row depends on nothing that arrived after its `due_at`, so every later build finds the same one.
with arrivals as (
    select
        feed,
        {{ landmark.day_no('event_day') }} as day_no,
        {{ landmark.micros('arrived_by') }} as arrived_us,
        watch_no,
        sum(visit_count) as visit_count
    from {{ ref('landmark__arrival_hours') }}
    where not coalesce(feed in ({{ landmark.literals(plan.unwatched) }}), false)
    group by 1, 2, 3, 4
),

declared as (
    {{ landmark.inline_rows({'feed': 'string', 'first_day': 'int', 'end_day': 'int', 'cause': 'string'}, plan.declared) }}
),

feeds as (
    select
        feed,
        min(day_no) as first_day_no
    from arrivals
    group by feed
),

calendar as (
    select
        feeds.feed,
        {{ landmark.day_no('clock.now_at') }} as today_no,
        {{ landmark.count_up_to(landmark.day_no('clock.now_at') ~ ' - feeds.first_day_no') }} as days_back
    from feeds
    cross join {{ ref('landmark__clock') }} as clock
),

-- A load is all that arrived on one day. Its wait is how long after their own day's end 95% of its visits came.
waited as (
    select
        feed,
        ceil(arrived_us / {{ day }}) as load_end_no,
        greatest(arrived_us / {{ hour }} - 24 * (day_no + 1), 0) as wait_hours,
        sum(visit_count) as visit_count
    from arrivals
    group by 1, 2, 3
),

waits as (
    select
        *,
        sum(visit_count) over (partition by feed, load_end_no order by wait_hours) as quicker_count,
        sum(visit_count) over (partition by feed, load_end_no) as load_count
    from waited
),

loads as (
    select
        feed,
        load_end_no,
        wait_hours,
        {{ landmark.count_up_to(55) }} as days_on
    from waits
    where quicker_count >= 0.95 * load_count and quicker_count - visit_count < 0.95 * load_count
),

-- A day is given the wait that four in five loads of the last eight weeks kept to and a quarter more, up to five weeks.
usual_waits as (
    select
        feed,
        load_end_no + days_on - 1 as day_no,
        least(ceil(round(1.25 * percentile_cont(0.8) within group (order by wait_hours), 3)), 35 * 24) as wait_hours
    from loads
    group by 1, 2
),

-- Days fall due in order, so whatever is read from an earlier day was known.
deadlines as (
    select
        calendar.feed,
        calendar.today_no - calendar.days_back as day_no,
        {{ hour }} * cast(max(24 * (calendar.today_no - calendar.days_back + 1) + coalesce(usual_waits.wait_hours, 0)) over (
            partition by calendar.feed order by calendar.days_back desc
        ) as bigint) as due_us
    from calendar
    left join usual_waits on calendar.feed = usual_waits.feed and calendar.today_no - calendar.days_back = usual_waits.day_no
),

explained as (
    select
        deadlines.feed,
        deadlines.day_no,
        deadlines.due_us,
        max(declared.cause) as cause
    from deadlines
    left join declared
        on
            deadlines.feed = coalesce(declared.feed, deadlines.feed)
            and deadlines.day_no >= declared.first_day
            and deadlines.day_no < declared.end_day
    group by deadlines.feed, deadlines.day_no, deadlines.due_us
),

counted as (
    select
        explained.*,
        {%- for watch in watches %}
        sum(case when arrivals.watch_no = {{ watch }} then arrivals.visit_count else 0 end) as watch_{{ watch }},
        {%- endfor %}
        coalesce(sum(arrivals.visit_count), 0) as visit_count
    from explained
    left join arrivals
        on explained.feed = arrivals.feed and explained.day_no = arrivals.day_no and explained.due_us >= arrivals.arrived_us
    group by explained.feed, explained.day_no, explained.due_us, explained.cause
),

-- A day is compared with the eight weeks before the feed last had rows, so a silence never becomes what is usual.
days as (
    select
        *,
        day_no % 7 as weekday_no,
        max(case when visit_count > 0 then floor(day_no / 7) end) over (
            partition by feed order by day_no rows between unbounded preceding and 1 preceding
        ) as live_week_no,
        day_no - min(case when visit_count > 0 then day_no end) over (partition by feed order by day_no) as age_days
    from counted
),

-- The square root of a count that varies by chance alone has a spread of one half, whatever its size.
earlier_days as (
    select
        days.*,
        floor(days.day_no / 7) + weeks.weeks_on as week_no,
        sqrt(days.visit_count) as root,
        median(sqrt(days.visit_count)) over (
            partition by days.feed, days.weekday_no, floor(days.day_no / 7) + weeks.weeks_on
        ) as usual_root
    from days
    cross join (values (1), (2), (3), (4), (5), (6), (7), (8)) as weeks (weeks_on)
    where days.cause is null and days.age_days >= 0
),

habits as (
    select
        feed,
        week_no,
        weekday_no,
        greatest(power(max(usual_root), 2), least(avg(visit_count), 1)) as usual_count,
        {%- for watch in watches %}
        sum(watch_{{ watch }}) / greatest(sum(visit_count), 1) as watch_{{ watch }},
        {%- endfor %}
        sum(count(*)) over whole_week as day_count,
        min(case when max(usual_root) > 0 then min(visit_count) end) over whole_week as lowest_count,
        1.25 * sum(sum(abs(root - usual_root))) over whole_week
        / greatest(sum(count(*) - 1) over whole_week, 1) as spread
    from earlier_days
    group by feed, week_no, weekday_no
    window whole_week as (partition by feed, week_no)
),

usual as (
    select
        *,
        avg(usual_count) over (partition by feed, week_no) as daily_count
    from habits
    where day_count >= 21
)

-- A declared loss needs no waiting for. `silent_share` is the part of a usual day that falls in this one's empty watches.
-- A thin feed leaves some watches empty every day, so on a day with rows only the part beyond chance counts.
select
    days.feed,
    days.day_no,
    {{ landmark.from_micros('days.due_us') }} as due_at,
    days.cause,
    cast(days.age_days as int) as age_days,
    cast(days.visit_count as bigint) as visit_count,
    round(usual.usual_count, 4) as usual_count,
    round(usual.daily_count, 4) as daily_count,
    cast(usual.lowest_count as bigint) as lowest_count,
    round(greatest(usual.spread, 0.5), 4) as spread,
    round(greatest(
        {%- for watch in watches %}
        {{ '+ ' if not loop.first }}usual.watch_{{ watch }} * (
            cast(days.watch_{{ watch }} = 0 as int) - sign(days.visit_count) * exp(-usual.usual_count * usual.watch_{{ watch }})
        )
        {%- endfor %},
        0
    ), 4) as silent_share
from days
inner join {{ ref('landmark__clock') }} as clock on days.due_us <= {{ landmark.micros('clock.now_at') }} or days.cause = 'loss'
left join usual on days.feed = usual.feed and days.live_week_no = usual.week_no and days.weekday_no = usual.weekday_no
