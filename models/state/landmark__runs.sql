{% do landmark.check_model_settings() %}
{{ landmark.state_config() }}

select
    this_run.run_id,
    this_run.dataset,
    this_run.run_started_at,
    this_run.now_at,
    this_run.is_archive,
    this_run.is_availability_assumed,
    this_run.query_hash,
    this_run.input_version,
    this_run.sources,
    this_run.watermarks,
    this_run.exclusions,
    this_run.versions,
    this_run.settings,
    this_run.format_version
from {{ ref('landmark__this_run') }} as this_run
where
    not this_run.is_backdated
    {%- if is_incremental() %}
    and this_run.run_id not in (select stored_runs.run_id from {{ this }} as stored_runs)
    {%- endif %}
