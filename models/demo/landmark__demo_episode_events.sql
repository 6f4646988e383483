{{ config(enabled=landmark.is_demo()) }}

with cycles as (
    select * from {{ ref('landmark__demo_billing_cycles') }}
    where billed_day >= 0
),

mailings as (
    select * from {{ ref('landmark__demo_mailings') }}
),

notices as (
    select
        *,
        {{ landmark.count_up_to('worst_days_late / 30 - 1') }} as notice_no
    from {{ ref('landmark__demo_loans') }}
    where worst_days_late > 0
),

episode_events as (
    select
        customer_id,
        episode_id,
        case when has_failed_payment then 'payment_failed' else 'payment' end as event_type,
        billed_day as event_day,
        case when plan_name = 'pro' then 19 else 9 end as amount
    from cycles
    union all
    select
        customer_id,
        episode_id,
        'ticket_opened' as event_type,
        billed_day + 3 * {{ landmark.demo_draw('ticket after', 'episode_id, cycle_no') }} as event_day,
        null as amount
    from cycles
    where has_ticket
    union all
    select
        customer_id,
        episode_id,
        'delinquency' as event_type,
        first_late_day + 30 * notice_no as event_day,
        30 * (notice_no + 1) as amount
    from notices
    union all
    select
        customer_id,
        episode_id,
        'contact' as event_type,
        dropped_day as event_day,
        null as amount
    from mailings
    union all
    select
        customer_id,
        episode_id,
        'response' as event_type,
        responded_day as event_day,
        null as amount
    from mailings
    where responded_day is not null
)

select * from episode_events
