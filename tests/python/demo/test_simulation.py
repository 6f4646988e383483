"""The simulated inputs, as the default build leaves them."""

import pytest

# For each effect: the rows that it acts on, whether it applies, and whether the thing happened.
TRIALS = {
    "cart": "select has_cart, has_order from landmark__demo_spells where registered_day < 0",
    "loyal": """
        select is_loyal, (select count(*) from landmark__demo_spells s where s.customer_id = c.customer_id)
        from landmark__demo_customers c""",
    "favourite": """
        with firsts as (
            select coalesce(visitor_id, customer_id) as who, item_id
            from landmark__demo_shop_events where event_id like 'view-%-0'
        ),
        favourites as (
            select who, floor(12 * (('0x' || md5('favourite|' || who)[:12])::bigint / 16 ^ 12)) as product_no
            from (select distinct who from firsts)
        )
        select products.product_no = favourites.product_no, products.item_id = firsts.item_id
        from firsts join favourites using (who), landmark__demo_products as products""",
    "serial_returner": """
        select is_serial_returner,
            replace(event_id, 'purchase', 'return') in (select event_id from landmark__demo_events)
        from landmark__demo_events join landmark__demo_customers using (customer_id)
        where event_type = 'purchase'""",
    "high_debt": "select debt_to_income > 0.4, worst_days_late = 90 from landmark__demo_loans",
    "renter": "select housing = 'rent', worst_days_late = 90 from landmark__demo_loans",
    "recent_buyer": "select is_recent_buyer, responded_day is not null from landmark__demo_mailings",
} | {
    effect: f"select {cause}, coalesce(ended_day < billed_day + 29, false) from landmark__demo_billing_cycles"
    for effect, cause in {
        "failed_payment": "has_failed_payment",
        "ticket": "has_ticket",
        "pro_plan": "plan_name = 'pro'",
    }.items()
}


def test_every_stated_effect_is_in_the_data(demo):
    stated = (
        demo.query("select effect, multiplier from landmark__demo_effects").set_index("effect").multiplier
    )
    ratio = "avg(happened::double) filter (applies) / avg(happened::double) filter (not applies)"
    measured = {
        effect: demo.query(f"select {ratio} from ({trials}) as trials (applies, happened)").iloc[0, 0]
        for effect, trials in TRIALS.items()
    }
    assert measured == pytest.approx(stated.to_dict(), rel=0.2)


def test_the_feed_has_late_arrivals_corrections_and_anonymous_visitors(demo):
    feed = demo.query("""
        select
            count(*) as row_count,
            count(*) - count(distinct event_id) as corrections,
            avg((available_at > event_time + interval 1 hour)::int) as late_share,
            count(*) filter (customer_id is null and linked_at is not null) as linked_later,
            count(*) filter (customer_id is null and linked_at is null) as never_linked
        from landmark__demo_events
        left join (select visitor_id, linked_at from landmark__demo_identities) using (visitor_id)
    """).iloc[0]
    assert feed.row_count < 100_000
    assert feed.late_share == pytest.approx(0.05, abs=0.01)
    assert min(feed.corrections, feed.linked_later, feed.never_linked) > 100


def test_subscribers_return_but_never_hold_two_subscriptions(demo):
    restarts = demo.query("""
        select started_at, lag(ended_at) over turns as last_ended_at
        from landmark__demo_episodes where episode_type = 'subscription'
        window turns as (partition by customer_id order by started_at)
        qualify row_number() over turns > 1
    """)
    assert len(restarts) > 100
    assert (restarts.started_at > restarts.last_ended_at).all()
