{{ config(enabled=landmark.is_demo()) }}

with customers as (
    select * from {{ ref('landmark__demo_customers') }}
),

orders as (
    select * from {{ ref('landmark__demo_spells') }}
    where has_order
),

weeks as (
    select {{ landmark.count_up_to(landmark.demo_weeks() - 1) }} as week_no
),

-- A list is drawn every Monday at midnight.
listed as (
    select
        customers.customer_id,
        concat('mail', customers.customer_no, '-', weeks.week_no) as episode_id,
        7 * weeks.week_no as listed_day
    from customers
    inner join weeks on customers.registered_day <= 7 * weeks.week_no and customers.left_day > 7 * weeks.week_no
    where {{ landmark.demo_draw('listed', 'customer_no, week_no') }} < 0.025
),

histories as (
    select
        listed.customer_id,
        listed.episode_id,
        listed.listed_day,
        count(orders.spell_id) > 0 as is_recent_buyer
    from listed
    left join orders
        on
            listed.customer_id = orders.customer_id
            and listed.listed_day > orders.ended_day
            and listed.listed_day - 91 <= orders.ended_day
    group by listed.customer_id, listed.episode_id, listed.listed_day
),

mailings as (
    select
        *,
        listed_day + 28 as dropped_day,
        case
            when
                {{ landmark.demo_draw('responds', 'episode_id') }}
                < 0.1 * {{ landmark.demo_effect('recent_buyer', 'is_recent_buyer') }}
                then listed_day + 29 + 40 * {{ landmark.demo_draw('responds after', 'episode_id') }}
        end as responded_day
    from histories
)

select * from mailings
