with failed_checks as (
    select * from {{ ref('landmark__checks') }}
    where not is_passed
),

check_alerts as (
    select
        'failed_check' as kind,
        case when is_fatal then 'error' else 'warning' end as severity,
        task,
        concat(check_name, case when task is null then '' else concat(' of ', task) end) as subject,
        coalesce(min(detail), 'The check failed.') as message,
        case
            when is_fatal then 'Nothing was trained or published. Mend what the message names, and build again.'
            else 'No new model will serve this task until the check passes. Mend what the message names.'
        end as remedy
    from failed_checks
    group by task, check_name, is_fatal
),

-- A quarantine that a failed check caused has that check's alert.
quarantines as (
    select
        'quarantined_model' as kind,
        'warning' as severity,
        statuses.task,
        statuses.task as subject,
        statuses.message,
        'Mend what landmark__model_checks names. Other tasks publish as usual.' as remedy
    from {{ ref('landmark__task_status') }} as statuses
    where
        statuses.status = 'quarantined'
        and not exists (
            select 1
            from failed_checks
            where failed_checks.task = statuses.task or failed_checks.task is null
        )
),

-- An attribute that several tasks use is one alert.
hindsight as (
    select
        'hindsight' as kind,
        'warning' as severity,
        case when count(*) = 1 then min(task) end as task,
        concat(feature, case when selects_rows then concat(' in the population of ', min(task)) else '' end) as subject,
        min(message) as message,
        min(remedy) as remedy
    from {{ ref('landmark__left_out_inputs') }}
    group by feature, selects_rows
),

failed_expectations as (
    select distinct
        'failed_expectation' as kind,
        severity,
        task,
        concat(suite, case when task is null then '' else concat(' of ', task) end, ', ', expectation) as subject,
        concat('The expectation failed: ', detail, '.') as message,
        case
            when is_declared then 'Mend the data, or the entry in landmark_expectations.'
            else 'This should hold for any data. Check your own feature models, and report it if you have none.'
        end as remedy
    from {{ ref('landmark__expectations') }}
    where not is_passed
),

empty_campaigns as (
    select distinct
        'unknown_campaign_rule' as kind,
        'warning' as severity,
        cast(null as string) as task,
        concat('campaign ', campaign_id, ', ', subject) as subject,
        concat('A rule names ', subject, ', or only values of it, that the data lacks, so the campaign draws nobody.') as message,
        'Correct the name or the values in landmark_campaigns, or remove the rule.' as remedy
    from {{ ref('landmark__campaign_rules') }}
    where not is_in_data

    union all

    select
        'unknown_campaign_aim' as kind,
        'warning' as severity,
        cast(null as string) as task,
        concat('campaign ', campaigns.campaign_id, ', ', campaigns.aim_at) as subject,
        concat('It aims at ', campaigns.aim_at, ', which no event of its task names, so the campaign draws nobody.') as message,
        'Correct aim_at, or wait until it has sold. An id with leading zeros needs quotes.' as remedy
    from {{ ref('landmark__campaigns') }} as campaigns
    where campaigns.aim_at is not null and not exists (
        select 1 from {{ ref('landmark__popularity') }} as popularity
        where popularity.task = campaigns.task and popularity.episode_id = campaigns.aim_at
    )
),

found as (
    select * from check_alerts
    union all
    select * from quarantines
    union all
    select * from hindsight
    union all
    select * from failed_expectations
    union all
    select * from empty_campaigns
    union all
    select
        kind,
        severity,
        null as task,
        subject,
        message,
        remedy
    from {{ ref('landmark__input_changes') }}
    union all
    select
        kind,
        severity,
        null as task,
        subject,
        message,
        remedy
    from {{ ref('landmark__input_findings') }}
    where severity = 'warning'
    union all
    select
        kind,
        severity,
        null as task,
        subject,
        message,
        remedy
    from {{ ref('landmark__input_alerts') }}
    union all
    select
        kind,
        'warning' as severity,
        task,
        subject,
        message,
        remedy
    from {{ ref('landmark__model_alerts') }}
),

-- The id leaves out the message, whose figures change from night to night.
alerts as (
    select
        md5(concat(kind, '|', severity, '|', subject)) as alert_id,
        kind,
        severity,
        task,
        subject,
        message,
        remedy
    from found
)

select * from alerts
