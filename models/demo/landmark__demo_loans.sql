{{ config(enabled=landmark.is_demo()) }}

with customers as (
    select * from {{ ref('landmark__demo_customers') }}
),

-- Two applications a day, from 130 weeks before the shop's records begin: an 18-month label needs the years.
numbers as (
    select {{ landmark.count_up_to(14 * (130 + landmark.demo_weeks()) - 1) }} as loan_no
),

applications as (
    select
        loan_no,
        (loan_no + {{ landmark.demo_draw('applies', 'loan_no') }}) / 2 - 130 * 7 as applied_day,
        500 * (2 + floor(29 * {{ landmark.demo_draw('amount', 'loan_no') }})) as loan_amount,
        floor(5 + 55 * {{ landmark.demo_draw('debt', 'loan_no') }}) / 100 as debt_to_income,
        case when {{ landmark.demo_draw('housing', 'loan_no') }} < 0.4 then 'rent' else 'own' end as housing
    from numbers
),

loans as (
    select
        customers.customer_id,
        applications.applied_day,
        applications.loan_amount,
        applications.debt_to_income,
        applications.housing,
        concat('loan', applications.loan_no) as episode_id,
        applications.applied_day + 60 + 400 * {{ landmark.demo_draw('falls behind', 'loan_no') }} as first_late_day,
        case
            when
                {{ landmark.demo_draw('defaults', 'loan_no') }}
                < 0.05
                * {{ landmark.demo_effect('high_debt', 'applications.debt_to_income > 0.4') }}
                * {{ landmark.demo_effect('renter', "applications.housing = 'rent'") }}
                then 90
            when {{ landmark.demo_draw('slips', 'loan_no') }} < 0.04 then 60
            when {{ landmark.demo_draw('slips', 'loan_no') }} < 0.12 then 30
            else 0
        end as worst_days_late
    from applications
    -- The applicant is one of the 780 people who joined last.
    inner join customers
        on
            floor((applications.applied_day + 260 * 7) * 6 / 7 - 780 * {{ landmark.demo_draw('applicant', 'loan_no') }})
            = customers.customer_no
    where customers.registered_day <= applications.applied_day
)

select * from loans
