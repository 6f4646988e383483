-- depends_on: {{ ref('landmark__gate') }}
select * from {{ ref('landmark__time_travel') }}
where not is_passed and not is_own
