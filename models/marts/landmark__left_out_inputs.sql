with latest_verdicts as (

    select * from {{ ref('landmark__registry_entries') }}
    where part = 'left_out'
    qualify row_number() over (partition by task, feature order by entry_no desc) = 1

)

select
    latest_verdicts.task,
    latest_verdicts.feature,
    latest_verdicts.status = 'selects_rows' as selects_rows,
    latest_verdicts.message,
    latest_verdicts.detail as remedy
from latest_verdicts
inner join {{ ref('landmark__task_status') }} as task_status on latest_verdicts.task = task_status.task
where latest_verdicts.status != 'restored'
