{% set windows = [7, 28, 91, 364] %}

with holdings as (
    select * from {{ ref('landmark__holdings') }}
),

customers as (
    select
        task,
        as_of,
        min(idle_days) as idle_days,
        max(known_at) as known_at
    from holdings
    group by task, as_of, customer_id
),

crowds as (
    select
        task,
        as_of,
        {%- for days in windows %}
        count(*) filter (where idle_days <= {{ days }}) as active_{{ days }}d,
        {%- endfor %}
        max(known_at) as known_at,
        cast(row_number() over (order by task, as_of) as int) as snapshot_no
    from customers
    group by task, as_of
),

items as (
    select
        task,
        as_of,
        episode_id,
        {%- for days in windows %}
        count(*) filter (where idle_days <= {{ days }}) as customers_{{ days }}d,
        {%- endfor %}
        count(*) filter (where is_from_year_ago) as customers_year_ago,
        count(*) as customers_all,
        sum(day_count) as day_count,
        min(idle_days) as idle_days
    from holdings
    group by task, as_of, episode_id
)

select
    items.*,
    {%- for days in windows %}
    crowds.active_{{ days }}d,
    {%- endfor %}
    crowds.known_at,
    crowds.snapshot_no,
    cast(row_number() over (
        partition by items.task, items.as_of order by items.customers_28d desc, items.customers_364d desc, items.episode_id asc
    ) as int) as popular_place
from items
inner join crowds on items.task = crowds.task and items.as_of = crowds.as_of
