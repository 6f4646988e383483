{{ config(enabled=landmark.is_demo()) }}

with customers as (
    select * from {{ ref('landmark__demo_customers') }}
    where registered_day is not null
),

-- Customers choose a plan and a consent when they register, and choose afresh every two years.
choices as (
    select
        customer_id,
        registered_day,
        {{ landmark.count_up_to(4) }} as choice_no
    from customers
),

dated as (
    select
        *,
        registered_day + 730 * choice_no as chosen_day
    from choices
),

versions as (
    select
        customer_id,
        chosen_day,
        'plan' as attribute,
        case when {{ landmark.demo_draw('plan', 'customer_id, choice_no') }} < 0.35 then 'pro' else 'basic' end as value
    from dated
    union all
    select
        customer_id,
        chosen_day,
        'consent' as attribute,
        case when {{ landmark.demo_draw('consent', 'customer_id, choice_no') }} < 0.85 then 'yes' else 'no' end as value
    from dated
    union all
    select
        customer_id,
        registered_day as chosen_day,
        'region' as attribute,
        case floor(3 * {{ landmark.demo_draw('region', 'customer_id') }})
            when 0 then 'north'
            when 1 then 'south'
            else 'west'
        end as value
    from customers
),

attributes as (
    select
        customer_id,
        attribute,
        value,
        {{ landmark.demo_time('chosen_day') }} as valid_from,
        {{ landmark.demo_time('chosen_day + 0.25') }} as available_at
    from versions
    where chosen_day < 7 * {{ landmark.demo_weeks() }}
)

select * from attributes
