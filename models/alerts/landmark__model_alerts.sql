with drift as (
    select * from {{ ref('landmark__drift') }}
),

-- One fault in a source shows in many features of many tasks, and is one alert.
changed_features as (
    select
        source,
        status,
        feature,
        max(psi) as psi
    from drift
    where status in ('drifted', 'emptied') and feature is not null
    group by source, status, feature
),

changed_sources as (
    select
        source,
        status,
        concat(
            {{ dbt.listagg('feature', "', '", 'order by psi desc, feature', 5) }},
            case when count(*) > 5 then concat(' and ', count(*) - 5, ' more') else '' end
        ) as features
    from changed_features
    group by source, status
),

feature_drift as (
    select
        'feature_drift' as kind,
        cast(null as string) as task,
        source as subject,
        concat('Values are unlike those of earlier weeks in ', features, '.') as message,
        concat(
            'Check the source for a change of units, codes or tracking. ',
            'If customers really changed, retraining will follow them. landmark__drift has the figures.'
        ) as remedy
    from changed_sources
    where status = 'drifted'
),

empty_features as (
    select
        'empty_feature' as kind,
        cast(null as string) as task,
        source as subject,
        concat('Values that earlier weeks had are now missing in ', features, '.') as message,
        'Check that the source still arrives and still fills this field.' as remedy
    from changed_sources
    where status = 'emptied'
),

score_drift as (
    select
        'score_drift' as kind,
        task,
        task as subject,
        concat('The scores are unlike those that the same model gives earlier weeks (PSI ', round(psi, 2), ').')
            as message,
        'Look at the feature and feed alerts first. The tiers may now hold other kinds of customer.' as remedy
    from drift
    where status = 'drifted' and feature is null
),

unseen_categories as (
    select
        'unseen_category' as kind,
        cast(null as string) as task,
        feature as subject,
        concat(
            'In ', {{ landmark.counted('unseen_count', 'scored row') }}, ' of ', task, ', ', feature,
            ' has a value that the model never saw: ', unseen_values, '. Such values all score alike.'
        ) as message,
        'If a code was renamed, map it back. A new value is learned once its rows have outcomes.' as remedy
    from drift
    where unseen_count > 0
    qualify row_number() over (partition by feature order by unseen_count desc, task) = 1
),

outcomes as (
    select * from {{ ref('landmark__score_outcomes') }}
),

missed_levels as (
    select
        'scores_miss_outcomes' as kind,
        task,
        task as subject,
        concat(
            'The ', row_count, ' scores published up to ', cast(last_as_of as date), ' averaged ',
            round(predicted, 3), ', but the outcomes that followed averaged ', round(actual, 3), '.'
        ) as message,
        'Check the outcome feed. If it is sound, rely on ranks and tiers until the level has caught up.' as remedy
    from outcomes
    where is_level_off
),

lost_rankings as (
    select
        'ranking_decayed' as kind,
        task,
        task as subject,
        concat(
            'The scores published up to ', cast(last_as_of as date), ' ranked outcomes with a ROC-AUC of ',
            round(roc_auc, 2), ', against ', round(test_roc_auc, 2), ' in the test.'
        ) as message,
        'Check the feature alerts and the ids in the outcome feed, then retrain.' as remedy
    from outcomes
    where is_ranking_off
),

changed_pasts as (
    select
        'served_features_differ' as kind,
        task,
        task as subject,
        concat(
            'Recomputed today, features differ from those that were served in up to ', max(changed_count), ' of ',
            max(row_count), ' sampled rows: ',
            {{ dbt.listagg('feature', "', '", 'order by changed_count desc, feature', 5) }}, '.'
        ) as message,
        concat(
            'Source rows were changed, deleted or loaded with an earlier available_at than their arrival. ',
            'Stamp available_at at loading, and send a correction as a new row with the same event_id. ',
            'If a table in landmark_timeless_tables changed, load it as attributes instead.'
        ) as remedy
    from {{ ref('landmark__served_features') }}
    where changed_count > 0
    group by task
)

select * from feature_drift
union all
select * from empty_features
union all
select * from score_drift
union all
select * from unseen_categories
union all
select * from missed_levels
union all
select * from lost_rankings
union all
select * from changed_pasts
