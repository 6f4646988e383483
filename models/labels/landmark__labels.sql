with snapshots as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        windows.label_start,
        windows.label_end,
        windows.observed_through,
        least(windows.observed_through, windows.follow_up_end) as watched_until,
        tasks.predicts_survival
    from {{ ref('landmark__spine') }} as spine
    inner join {{ ref('landmark__label_windows') }} as windows on spine.task = windows.task and spine.as_of = windows.as_of
    inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
),

newest_versions as (
    select * from {{ ref('landmark__label_versions') }}
    where label_superseded_at = {{ landmark.end_of_time() }}
),

first_outcomes as (
    select
        outcomes.task,
        outcomes.customer_id,
        outcomes.episode_id,
        outcomes.as_of,
        min(case when not outcomes.is_indeterminate then outcomes.outcome_at end) as outcome_at,
        min(case when outcomes.is_indeterminate then outcomes.outcome_at end) as censored_at
    from {{ ref('landmark__outcomes') }} as outcomes
    inner join {{ ref('landmark__tasks') }} as tasks on outcomes.task = tasks.task
    where tasks.predicts_survival and outcomes.known_until = {{ landmark.end_of_time() }}
    group by outcomes.task, outcomes.customer_id, outcomes.episode_id, outcomes.as_of
),

-- A survival task is followed past its horizon and censored at the watermark; any other at its horizon.
joined as (
    select
        snapshots.*,
        newest_versions.label,
        newest_versions.is_indeterminate,
        newest_versions.outcome_value,
        newest_versions.label_available_at,
        newest_versions.label_version,
        least(snapshots.watched_until, first_outcomes.censored_at) as followed_until,
        case
            when not snapshots.predicts_survival then newest_versions.label is not null
            else snapshots.observed_through is not null
                and least(snapshots.watched_until, first_outcomes.censored_at) > snapshots.label_start
        end as is_followed,
        case
            when not snapshots.predicts_survival then newest_versions.duration
            when
                first_outcomes.outcome_at < snapshots.watched_until
                and coalesce(first_outcomes.outcome_at <= first_outcomes.censored_at, true)
                then {{ landmark.days_between('snapshots.label_start', 'first_outcomes.outcome_at') }}
        end as days_to_outcome
    from snapshots
    left join newest_versions
        on
            snapshots.task = newest_versions.task
            and snapshots.customer_id = newest_versions.customer_id
            and snapshots.episode_id = newest_versions.episode_id
            and snapshots.as_of = newest_versions.as_of
    left join first_outcomes
        on
            snapshots.task = first_outcomes.task
            and snapshots.customer_id = first_outcomes.customer_id
            and snapshots.episode_id = first_outcomes.episode_id
            and snapshots.as_of = first_outcomes.as_of
)

select
    task,
    customer_id,
    episode_id,
    as_of,
    label,
    case when is_followed then days_to_outcome is not null end as event_observed,
    case
        when is_followed then coalesce(days_to_outcome, {{ landmark.days_between('label_start', 'followed_until') }})
    end as duration,
    {{ landmark.days_between('label_start', 'label_end') }} as horizon_days,
    label_end,
    observed_through as label_observed_through,
    label_available_at,
    label_version,
    coalesce(is_indeterminate, false) as is_indeterminate,
    outcome_value
from joined
