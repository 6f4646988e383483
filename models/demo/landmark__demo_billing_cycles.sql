{{ config(enabled=landmark.is_demo()) }}

with customers as (
    select * from {{ ref('landmark__demo_customers') }}
),

plans as (
    select
        customer_id,
        value as plan_name,
        valid_from,
        lead(valid_from, 1, {{ landmark.end_of_time() }}) over (partition by customer_id order by valid_from) as valid_to
    from {{ ref('landmark__demo_attributes') }}
    where attribute = 'plan'
),

half_years as (
    select {{ landmark.count_up_to(9) }} as half_year_no
),

-- Sign-ups begin two years before the shop's records do, so that the number of subscribers has settled.
sign_ups as (
    select
        customers.customer_id,
        customers.registered_day,
        customers.left_day,
        concat('sub', customers.customer_no, '-', half_years.half_year_no) as episode_id,
        182 * (half_years.half_year_no - 4 + {{ landmark.demo_draw('signs up on', 'customer_no, half_year_no') }})
            as started_day
    from customers
    cross join half_years
    where {{ landmark.demo_draw('signs up', 'customer_no, half_year_no') }} < 0.2
),

numbered as (
    select
        *,
        {{ landmark.count_up_to('floor((7 * ' ~ landmark.demo_weeks() ~ ' - started_day) / 28)') }} as cycle_no
    from sign_ups
    where started_day >= registered_day and started_day < least(left_day, 7 * {{ landmark.demo_weeks() }})
),

billed as (
    select
        *,
        started_day + 28 * cycle_no as billed_day,
        {{ landmark.demo_draw('payment fails', 'episode_id, cycle_no') }} < 0.08 as has_failed_payment,
        {{ landmark.demo_draw('ticket', 'episode_id, cycle_no') }} < 0.12 as has_ticket
    from numbered
),

renewals as (
    select
        billed.*,
        plans.plan_name,
        {{ landmark.demo_draw('cancels', 'episode_id, cycle_no') }}
        < 0.05
        * {{ landmark.demo_effect('failed_payment', 'billed.has_failed_payment') }}
        * {{ landmark.demo_effect('ticket', 'billed.has_ticket') }}
        * {{ landmark.demo_effect('pro_plan', "plans.plan_name = 'pro'") }} as is_cancelled
    from billed
    inner join plans
        on
            billed.customer_id = plans.customer_id
            and {{ landmark.demo_time('billed.billed_day') }} >= plans.valid_from
            and {{ landmark.demo_time('billed.billed_day') }} < plans.valid_to
),

subscriptions as (
    select
        episode_id,
        customer_id,
        started_day,
        min(billed_day + 28) filter (where is_cancelled) as ended_day
    from renewals
    group by episode_id, customer_id, started_day
),

-- Someone who has left may sign up again, but nobody holds two subscriptions at once.
held as (
    select * from subscriptions
    qualify coalesce(
        max(coalesce(ended_day, 1e9)) over (
            partition by customer_id order by started_day rows between unbounded preceding and 1 preceding
        ) < started_day,
        true
    )
),

billing_cycles as (
    select
        held.*,
        renewals.cycle_no,
        renewals.billed_day,
        renewals.plan_name,
        renewals.has_failed_payment,
        renewals.has_ticket
    from held
    inner join renewals on held.episode_id = renewals.episode_id
    where held.ended_day is null or renewals.billed_day + 1 < held.ended_day
)

select * from billing_cycles
