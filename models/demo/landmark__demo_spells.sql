{{ config(enabled=landmark.is_demo()) }}

with customers as (
    select * from {{ ref('landmark__demo_customers') }}
),

weeks as (
    select {{ landmark.count_up_to(landmark.demo_weeks() - 1) }} as week_no
),

started as (
    select
        customers.*,
        concat('s', customers.customer_no, '-', weeks.week_no) as spell_id,
        7 * (weeks.week_no + {{ landmark.demo_draw('spell starts', 'customer_no, week_no') }}) as started_day
    from customers
    inner join weeks on customers.joined_day <= 7 * weeks.week_no and customers.left_day > 7 * weeks.week_no
    where
        {{ landmark.demo_draw('shops', 'customer_no, week_no') }}
        < 0.04 * {{ landmark.demo_effect('loyal', 'customers.is_loyal') }}
),

browsed as (
    select
        *,
        started_day + 2 + 5 * {{ landmark.demo_draw('spell lasts', 'spell_id') }} as ended_day,
        2 + floor(3 * {{ landmark.demo_draw('views', 'spell_id') }}) as view_count,
        {{ landmark.demo_draw('carts', 'spell_id') }} < 0.45 as has_cart
    from started
),

spells as (
    select
        spell_id,
        customer_id,
        visitor_id,
        registered_day,
        is_serial_returner,
        started_day,
        ended_day,
        view_count,
        has_cart,
        coalesce(registered_day <= ended_day, false)
        and {{ landmark.demo_draw('orders', 'spell_id') }} < 0.11 * {{ landmark.demo_effect('cart', 'has_cart') }}
            as has_order
    from browsed
)

select * from spells
