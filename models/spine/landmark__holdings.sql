-- depends_on: {{ ref('landmark__spine_size') }}
with days as (
    select
        picks.task,
        calendar.as_of,
        picks.customer_id,
        picks.episode_id,
        {{ landmark.day_no('calendar.as_of') }} - {{ landmark.day_no('picks.event_time') }} as age_days,
        max(picks.known_from) as known_at
    from {{ ref('landmark__picks') }} as picks
    inner join {{ ref('landmark__calendar') }} as calendar
        on
            picks.task = calendar.task
            and picks.event_time < calendar.as_of
            and picks.known_from <= calendar.as_of
            and picks.known_until > calendar.as_of
    group by 1, 2, 3, 4, 5
)

-- Weights add as decimals, so the order in which the rows come cannot change them.
select
    task,
    as_of,
    customer_id,
    episode_id,
    count(*) as day_count,
    sum(cast(power(0.5, age_days / 120) as decimal(9, 6))) as weight,
    sum(cast(power(0.5, age_days / 30) as decimal(9, 6))) as recent_weight,
    min(age_days) as idle_days,
    bool_or(age_days > 336 and age_days <= 364) as is_from_year_ago,
    max(known_at) as known_at
from days
group by task, as_of, customer_id, episode_id
