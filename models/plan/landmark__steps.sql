-- Empty when a run opens. The macro `record_steps` adds what each dbt command then builds.
select
    run_id,
    cast(null as string) as model,
    run_started_at as built_at
from {{ ref('landmark__settings') }}
where false
