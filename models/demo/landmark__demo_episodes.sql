{{ config(enabled=landmark.is_demo()) }}

with started as (
    select
        customer_id,
        episode_id,
        'subscription' as episode_type,
        started_day,
        case when ended_day < 7 * {{ landmark.demo_weeks() }} then ended_day end as ended_day,
        cast(null as double) as loan_amount,
        cast(null as double) as debt_to_income,
        cast(null as string) as housing
    from {{ ref('landmark__demo_billing_cycles') }}
    where cycle_no = 0
    union all
    select
        customer_id,
        episode_id,
        'loan' as episode_type,
        applied_day as started_day,
        null as ended_day,
        loan_amount,
        debt_to_income,
        housing
    from {{ ref('landmark__demo_loans') }}
    union all
    select
        customer_id,
        episode_id,
        'mailing' as episode_type,
        listed_day as started_day,
        null as ended_day,
        null as loan_amount,
        null as debt_to_income,
        null as housing
    from {{ ref('landmark__demo_mailings') }}
),

episodes as (
    select
        customer_id,
        episode_id,
        episode_type,
        {{ landmark.demo_time('started_day') }} as started_at,
        {{ landmark.demo_time('started_day') }} as available_at,
        {{ landmark.demo_time('ended_day') }} as ended_at,
        {{ landmark.demo_time('ended_day + 0.1') }} as end_available_at,
        loan_amount,
        debt_to_income,
        housing
    from started
)

select * from episodes
