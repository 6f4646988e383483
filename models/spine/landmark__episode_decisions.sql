with episodes as (
    select
        tasks.task,
        tasks.decided,
        tasks.starts_at,
        input_episodes.customer_id,
        input_episodes.episode_id,
        input_episodes.started_at,
        input_episodes.available_at
    from {{ ref('landmark__input_episodes') }} as input_episodes
    inner join {{ ref('landmark__tasks') }} as tasks on input_episodes.episode_type = tasks.episode_type
),

decisions as (
    -- An episode is open from when its start is visible, except while an end that has passed is.
    -- A term is open through the midnight after its last day, when the next one cannot be seen yet.
    select
        episodes.task,
        episodes.customer_id,
        episodes.episode_id,
        calendar.as_of
    from episodes
    inner join {{ ref('landmark__calendar') }} as calendar
        on
            episodes.task = calendar.task
            and episodes.started_at < calendar.as_of
            and episodes.available_at <= calendar.as_of
    left join {{ ref('landmark__ends') }} as ends
        on
            episodes.customer_id = ends.customer_id
            and episodes.episode_id = ends.episode_id
            and calendar.as_of > {{ landmark.add_days('ends.ended_at', 'cast(ends.is_last_day_of_term as int)') }}
            and calendar.as_of >= ends.known_from
            and calendar.as_of < ends.superseded_at
    where ends.customer_id is null

    union all

    select
        task,
        customer_id,
        episode_id,
        available_at as as_of
    from episodes
    where decided = 'episode' and available_at >= coalesce(starts_at, available_at)
),

owned as (
    select
        decisions.task,
        coalesce(links.customer_id, decisions.customer_id) as customer_id,
        decisions.episode_id,
        decisions.as_of,
        decisions.customer_id as account_id
    from decisions
    left join {{ ref('landmark__links') }} as links
        on
            decisions.customer_id = links.visitor_id
            and decisions.as_of >= links.known_from
            and decisions.as_of < links.known_until
)

-- Merged accounts that have an episode of one id have one episode.
select * from owned
qualify row_number() over (partition by task, customer_id, episode_id, as_of order by account_id != customer_id, account_id) = 1
