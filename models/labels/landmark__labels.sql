with snapshots as (
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        windows.label_start,
        windows.label_end,
        windows.observed_through,
        tasks.predicts_survival
    from {{ ref('landmark__spine') }} as spine
    inner join {{ ref('landmark__label_windows') }} as windows on spine.task = windows.task and spine.as_of = windows.as_of
    inner join {{ ref('landmark__tasks') }} as tasks on spine.task = tasks.task
),

newest_versions as (
    select * from {{ ref('landmark__label_versions') }}
    where label_superseded_at = {{ landmark.end_of_time() }}
),

follow_ups as (
    select * from {{ ref('landmark__follow_ups') }}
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
        case
            when snapshots.predicts_survival then follow_ups.event_observed
            when newest_versions.label is not null then newest_versions.duration is not null
        end as event_observed,
        case
            when snapshots.predicts_survival then follow_ups.duration
            when newest_versions.label is not null
                then coalesce(newest_versions.duration, {{ landmark.days_between('snapshots.label_start', 'snapshots.label_end') }})
        end as duration
    from snapshots
    left join newest_versions
        on
            snapshots.task = newest_versions.task
            and snapshots.customer_id = newest_versions.customer_id
            and snapshots.episode_id = newest_versions.episode_id
            and snapshots.as_of = newest_versions.as_of
    left join follow_ups
        on
            snapshots.task = follow_ups.task
            and snapshots.customer_id = follow_ups.customer_id
            and snapshots.episode_id = follow_ups.episode_id
            and snapshots.as_of = follow_ups.as_of
)

select
    task,
    customer_id,
    episode_id,
    as_of,
    label,
    event_observed,
    duration,
    {{ landmark.days_between('label_start', 'label_end') }} as horizon_days,
    label_end,
    observed_through as label_observed_through,
    label_available_at,
    label_version,
    coalesce(is_indeterminate, false) as is_indeterminate,
    outcome_value
from joined
