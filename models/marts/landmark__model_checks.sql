with entries as (

    select * from {{ ref('landmark__registry_entries') }}

),

newest_models as (

    select max_by(model_id, entry_no) as model_id
    from entries
    where
        part = 'attempt'
        and task in (select task_status.task from {{ ref('landmark__task_status') }} as task_status)
    group by task

)

select
    findings.task,
    findings.model_id,
    findings.check_name,
    findings.is_passed,
    findings.detail
from entries as findings
inner join newest_models on findings.model_id = newest_models.model_id
where findings.part = 'findings'

union all

-- No model can do without an attribute that chooses its rows.
select
    task,
    null as model_id,
    'suspicious_input' as check_name,
    false as is_passed,
    message as detail
from {{ ref('landmark__left_out_inputs') }}
where selects_rows
