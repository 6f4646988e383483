-- depends_on: {{ ref('landmark__gate') }}
select * from {{ ref('landmark__violations') }}
where check_name = 'keys'
