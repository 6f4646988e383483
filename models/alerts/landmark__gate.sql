-- depends_on: {{ ref('landmark__checks') }}

select
    (select count(*) from {{ ref('landmark__alerts') }} where severity = 'error') as error_count,
    (select count(*) from {{ ref('landmark__alerts') }} where severity = 'warning') as warning_count,
    (select count(*) from {{ ref('landmark__deliveries') }} where delivery like 'failed%') as undelivered_count,
    (select max(failure) from {{ ref('landmark__report') }}) as report_failure
