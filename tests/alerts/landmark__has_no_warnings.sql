{{ config(severity='warn', fail_calc='coalesce(sum(warning_count), 0)') }}

select * from {{ ref('landmark__gate') }}
where warning_count > 0
