{{ config(fail_calc='coalesce(sum(error_count), 0)') }}

select * from {{ ref('landmark__gate') }}
where error_count > 0
