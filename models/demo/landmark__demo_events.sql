{{ config(enabled=landmark.is_demo()) }}

with happened as (
    select
        event_id,
        customer_id,
        visitor_id,
        event_type,
        event_day,
        cast(null as string) as episode_id,
        order_id,
        item_id,
        category,
        quantity,
        amount
    from {{ ref('landmark__demo_shop_events') }}
    union all
    select
        concat(event_type, '-', episode_id, '-', cast(floor(event_day) as bigint)) as event_id,
        customer_id,
        null as visitor_id,
        event_type,
        event_day,
        episode_id,
        null as order_id,
        null as item_id,
        null as category,
        null as quantity,
        amount
    from {{ ref('landmark__demo_episode_events') }}
),

-- One event in twenty arrives up to two days late. An order's lines travel together.
arrived as (
    select
        *,
        event_day + {{ landmark.demo_draw('delay', 'coalesce(order_id, event_id)') }}
        * case when {{ landmark.demo_draw('late', 'coalesce(order_id, event_id)') }} < 0.05 then 2 else 0.005 end
            as arrived_day
    from happened
),

-- One purchase line in fifty is corrected to a price 10% lower, one to five days after it arrived.
versions as (
    select
        *,
        arrived_day as version_day,
        amount as version_amount
    from arrived
    union all
    select
        *,
        arrived_day + 1 + 4 * {{ landmark.demo_draw('corrected after', 'event_id') }} as version_day,
        amount * 0.9 as version_amount
    from arrived
    where event_type = 'purchase' and {{ landmark.demo_draw('corrected', 'event_id') }} < 0.02
),

events as (
    select
        event_id,
        customer_id,
        visitor_id,
        event_type,
        {{ landmark.demo_time('event_day') }} as event_time,
        {{ landmark.demo_time('version_day') }} as available_at,
        episode_id,
        order_id,
        item_id,
        category,
        cast(quantity as int) as quantity,
        cast(version_amount as decimal(18, 4)) as value
    from versions
    where version_day < 7 * {{ landmark.demo_weeks() }}
)

select * from events
