"""What the default build makes of the simulated business."""

import math

import pytest

TASKS = {
    "purchase_7d",
    "order_42d",
    "spend_60d",
    "next_product",
    "inactive_60d",
    "subscription_churn",
    "return_risk",
    "credit_bad",
    "mail_response",
}

DAY = "(epoch(as_of) - epoch(timestamp '2022-12-05')) / 86400"
PERSON = "join landmark__demo_customers using (customer_id)"
LOAN = "join landmark__demo_loans using (episode_id)"
CYCLE = f"join landmark__demo_billing_cycles using (episode_id) where {DAY} - billed_day between 3 and 28"
OPEN_SPELL = f"join landmark__demo_spells using (customer_id) where {DAY} between started_day and ended_day"


def score_ratio(demo, task, truth, cause):
    """The mean test score where a cause truly applies, over that where it does not."""
    return demo.query(f"""
        select avg(score) filter ({cause}) / avg(score) filter (not ({cause}))
        from (select * from landmark__test_scores where task = '{task}') {truth}
    """).iloc[0, 0]


def test_every_task_is_trained_and_scored(demo):
    statuses = demo.query("select task, status from landmark__task_status")
    assert dict(statuses.to_numpy()) == dict.fromkeys(TASKS, "serving")
    scored = demo.query("select task, count(score) as scores from landmark__scores group by task")
    assert set(scored.task[scored.scores > 200]) == TASKS


def test_about_one_customer_week_in_43_ends_in_a_purchase(demo):
    rate = demo.query("select avg(label) from landmark__labels where task = 'purchase_7d'").iloc[0, 0]
    assert rate == pytest.approx(0.023, abs=0.002)


def test_anonymous_visitors_are_scored(demo):
    assert len(demo.query("from landmark__scores where task = 'purchase_7d' and customer_id like 'v%'")) > 20


@pytest.mark.parametrize(
    ("effect", "task", "truth", "cause"),
    [
        ("cart", "purchase_7d", OPEN_SPELL, "has_cart"),
        ("loyal", "order_42d", PERSON, "is_loyal"),
        ("loyal", "spend_60d", PERSON, "is_loyal"),
        ("serial_returner", "return_risk", PERSON, "is_serial_returner"),
        ("failed_payment", "subscription_churn", CYCLE, "has_failed_payment"),
        ("ticket", "subscription_churn", CYCLE, "has_ticket"),
        ("pro_plan", "subscription_churn", CYCLE, "plan_name = 'pro'"),
        ("high_debt", "credit_bad", LOAN, "debt_to_income > 0.4"),
        ("renter", "credit_bad", LOAN, "housing = 'rent'"),
        (
            "recent_buyer",
            "mail_response",
            "join landmark__demo_mailings using (episode_id)",
            "is_recent_buyer",
        ),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_models_find_each_true_effect(demo, effect, task, truth, cause):
    stated = demo.query("select multiplier from landmark__demo_effects where effect = ?", effect).iloc[0, 0]
    share_found = math.log(score_ratio(demo, task, truth, cause)) / math.log(stated)
    # A hidden trait shows only through behaviour, and most customers have bought too little to show it.
    assert (0.1 if truth == PERSON else 0.5) < share_found < 1.6


def test_lists_of_three_find_favourites_that_popularity_cannot(demo):
    lists = demo.query(
        "select list(rank order by score desc, rank) as ranks from landmark__scores "
        "where task = 'next_product' group by customer_id"
    )
    assert {tuple(ranks) for ranks in lists.ranks} == {(1, 2, 3)}
    assert demo.query("from landmark__scores where rank is not null and task != 'next_product'").empty
    tested = demo.query("from landmark__metrics where split = 'test' and metric = 'map_at_10'")
    assert tested.value[tested.is_served].item() > tested.value[tested.model == "popularity"].item() + 0.05


def test_loyal_customers_are_less_likely_to_go_quiet(demo):
    assert score_ratio(demo, "inactive_60d", PERSON, "is_loyal") < 0.9


def test_models_make_little_of_what_has_no_effect(demo):
    with_features = "join landmark__features using (customer_id, as_of)"
    assert score_ratio(demo, "order_42d", with_features, "region = 'north'") == pytest.approx(1, abs=0.2)
    assert score_ratio(demo, "credit_bad", LOAN, "loan_amount > 8000") == pytest.approx(1, abs=0.25)


def test_the_campaign_spends_its_budget_on_eligible_customers_who_consent(demo):
    audience = demo.query("""
        select arm, eligible, consent from landmark__audiences
        join landmark__spine using (task, customer_id, episode_id, as_of)
        join landmark__features using (customer_id, as_of)
    """)
    assert (audience.arm == "treatment").sum() == 200
    assert (audience.arm == "holdout").mean() == pytest.approx(0.25, abs=0.06)
    assert audience.eligible.all()
    assert set(audience.consent) == {"yes"}
