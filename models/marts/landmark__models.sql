with entries as (

    select * from {{ ref('landmark__registry_entries') }}

),

latest_changes as (

    select
        model_id,
        status,
        message,
        recorded_at
    from entries
    where part = 'change'
    qualify row_number() over (partition by model_id order by entry_no desc) = 1

)

select
    models.model_id,
    models.task,
    case
        when latest_changes.status = 'serving' and task_status.model_id is null then 'idle'
        else latest_changes.status
    end as status,
    latest_changes.message as status_reason,
    latest_changes.recorded_at as status_changed_at,
    models.message,
    models.model_json,
    models.predictor,
    models.inputs,
    models.threshold,
    models.cutoff_at,
    models.watermark_at,
    models.definition_version,
    models.declaration_version,
    models.test_from,
    models.test_until,
    models.needs_new_holdout,
    models.treated_share,
    models.train_on,
    models.sample_rate,
    models.reference,
    models.dataset,
    models.run_id,
    models.format_version
from entries as models
inner join latest_changes on models.model_id = latest_changes.model_id
left join {{ ref('landmark__task_status') }} as task_status on models.model_id = task_status.model_id
where models.part = 'model'
