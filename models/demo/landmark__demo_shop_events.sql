{{ config(enabled=landmark.is_demo()) }}

with spells as (
    select * from {{ ref('landmark__demo_spells') }}
),

products as (
    select * from {{ ref('landmark__demo_products') }}
),

steps as (
    select
        *,
        -- Of 12 products, the customer's favourite is the first to be viewed so many times as often as any other.
        floor(12 * case
            when {{ landmark.demo_draw('wants the favourite', 'spell_id') }}
                < 1 - 12 / (11 + {{ landmark.demo_effect('favourite', 'true') }})
                then {{ landmark.demo_draw('favourite', 'visitor_id') }}
            else {{ landmark.demo_draw('product', 'spell_id') }}
        end) as first_product_no,
        {{ landmark.count_up_to('view_count - 1') }} as step_no
    from spells
),

-- A spell looks at a few different products, two to a visit.
viewed as (
    select
        steps.*,
        products.item_id,
        products.category,
        products.price,
        products.return_chance,
        concat(steps.spell_id, '-', steps.step_no) as step_id,
        steps.started_day + floor(steps.step_no / 2) * (steps.ended_day - steps.started_day) / 2
        + steps.step_no * 0.002 as viewed_day
    from steps
    inner join products on (steps.first_product_no + 5 * steps.step_no) % 12 = products.product_no
),

bought as (
    select
        *,
        1 + floor(1.4 * {{ landmark.demo_draw('quantity', 'step_id') }}) as quantity
    from viewed
    where has_order and (step_no = 0 or {{ landmark.demo_draw('buys', 'step_id') }} < 0.5)
),

actions as (
    select
        *,
        cast(null as bigint) as quantity,
        'view' as event_type,
        viewed_day as event_day
    from viewed
    union all
    select
        *,
        cast(null as bigint) as quantity,
        'cart' as event_type,
        viewed_day + 0.001 as event_day
    from viewed
    where has_cart and step_no = 0
    union all
    select
        *,
        'purchase' as event_type,
        ended_day as event_day
    from bought
    union all
    select
        *,
        'return' as event_type,
        ended_day + 3 + 21 * {{ landmark.demo_draw('returns after', 'step_id') }} as event_day
    from bought
    where
        {{ landmark.demo_draw('returns', 'step_id') }}
        < return_chance * {{ landmark.demo_effect('serial_returner', 'is_serial_returner') }}
),

shop_events as (
    select
        event_type,
        event_day,
        item_id,
        category,
        quantity,
        concat(event_type, '-', step_id) as event_id,
        case when registered_day <= event_day then customer_id end as customer_id,
        case when event_type in ('view', 'cart') then visitor_id end as visitor_id,
        case when event_type = 'purchase' then spell_id end as order_id,
        quantity * price as amount
    from actions
)

select * from shop_events
