{{ config(fail_calc='coalesce(sum(unsound_count), 0)') }}

select * from {{ ref('landmark__gate') }}
where unsound_count > 0
