-- depends_on: {{ ref('landmark__input_summary') }}
with arrived as (
    select
        typed.*,
        typed.exclusion_rule is not null as is_retraction,
        greatest(typed.available_at, typed.end_available_at) as stated_at,
        typed.available_at > min(typed.available_at) over (
            partition by typed.customer_id, typed.episode_id, typed.started_at
        ) as is_later_row
    from {{ ref('landmark__typed_episodes') }} as typed
    inner join {{ ref('landmark__clock') }} as clock on typed.available_at <= clock.now_at
    where coalesce(typed.exclusion_rule, 'retraction') = 'retraction'
),

-- Of rows that came together, the latest period and the latest end stand.
last_rows as (
    select * from arrived
    qualify row_number() over (
        partition by customer_id, episode_id, stated_at
        order by started_at desc nulls last, ended_at desc nulls last, available_at asc, end_available_at asc nulls last
    ) = 1
)

-- An end on the first row of an episode, or of a period, may have been written there later.
-- So it is known ahead only if a time says so.
select
    customer_id,
    episode_id,
    episode_type,
    started_at,
    available_at,
    stated_at,
    is_retraction,
    case
        when is_retraction then stated_at
        when ended_at is not null then greatest(ended_at, started_at)
    end as ended_at,
    case
        when is_retraction then stated_at
        when ended_at is null then null
        when end_available_at is not null or (is_later_row and not is_availability_assumed) then stated_at
        else greatest(stated_at, _ended_by)
    end as end_available_at
from last_rows
