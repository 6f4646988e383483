{{ config(enabled=landmark.is_demo()) }}

with numbers as (
    select {{ landmark.count_up_to(2399) }} as customer_no
),

-- Six people a week discover the shop and each stays for 260 weeks, so its size is steady.
arrivals as (
    select
        customer_no,
        (customer_no + {{ landmark.demo_draw('joins', 'customer_no') }}) * 7 / 6 - 260 * 7 as joined_day
    from numbers
),

customers as (
    select
        customer_no,
        joined_day,
        concat('c', lpad(cast(customer_no as string), 4, '0')) as customer_id,
        concat('v', lpad(cast(customer_no as string), 4, '0')) as visitor_id,
        joined_day + 260 * 7 as left_day,
        -- Everyone browses anonymously at first, and some never open an account.
        case
            when {{ landmark.demo_draw('registers', 'customer_no') }} < 0.92
                then joined_day + 42 * {{ landmark.demo_draw('registers after', 'customer_no') }}
        end as registered_day,
        {{ landmark.demo_draw('loyal', 'customer_no') }} < 0.2 as is_loyal,
        {{ landmark.demo_draw('returner', 'customer_no') }} < 0.2 as is_serial_returner
    from arrivals
)

select * from customers
