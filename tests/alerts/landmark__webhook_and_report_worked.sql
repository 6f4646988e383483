{{ config(severity='warn') }}

select * from {{ ref('landmark__gate') }}
where undelivered_count > 0 or report_failure is not null
