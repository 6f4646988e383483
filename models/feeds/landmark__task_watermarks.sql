with task_feeds as (
    select * from {{ ref('landmark__task_feeds') }}
),

watermarks as (
    select * from {{ ref('landmark__watermarks') }}
),

moments as (
    select distinct
        task_feeds.task,
        watermarks.recorded_at
    from task_feeds
    inner join watermarks on task_feeds.feed = watermarks.feed
),

carried as (
    select
        moments.task,
        moments.recorded_at,
        max(watermarks.complete_through) over (
            partition by moments.task, task_feeds.feed order by moments.recorded_at rows unbounded preceding
        ) as complete_through
    from moments
    inner join task_feeds on moments.task = task_feeds.task
    left join watermarks on task_feeds.feed = watermarks.feed and moments.recorded_at = watermarks.recorded_at
)

-- A task is as complete as the slowest feed that its label reads, less the days in which an end may yet be a renewal.
select
    carried.task,
    carried.recorded_at,
    {{ landmark.add_days('min(carried.complete_through)', '-tasks.grace_days') }} as complete_through
from carried
inner join {{ ref('landmark__tasks') }} as tasks on carried.task = tasks.task
group by carried.task, carried.recorded_at, tasks.grace_days
having count(carried.complete_through) = count(*)
