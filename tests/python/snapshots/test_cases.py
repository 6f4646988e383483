"""Small inputs with known answers. T is a Monday; each customer carries one kind of fault."""

import pandas as pd
import pytest
from harness import Warehouse

from landmark.learning.data import History, TaskData
from landmark.plan.outcome_history import OutcomeHistory
from landmark.plan.tasks import Task

T = pd.Timestamp("2024-03-11")
NEXT = T + pd.Timedelta(days=7)


def at(text):
    return pd.Timestamp(f"2024-{text}") if text else pd.NaT


def event(customer, kind, time, arrives=None, **fields):
    return {
        "customer_id": customer,
        "event_type": kind,
        "event_time": at(time),
        "available_at": at(arrives or time),
    } | fields


def plan(customer, value, start, known=None):
    return {
        "customer_id": customer, "attribute": "plan", "value": value,
        "valid_from": at(start), "available_at": at(known or start),
    }  # fmt: skip


def episode(customer, name, kind, start, end=None, end_known=None, **fields):
    return {
        "customer_id": customer, "episode_id": name, "episode_type": kind, "started_at": at(start),
        "ended_at": at(end), "end_available_at": at(end_known or end),
    } | fields  # fmt: skip


EVENTS = [
    event("tie", "purchase", "03-04", value=10),
    event("tie", "purchase", "03-11", value=20),
    event("tie", "purchase", "03-18", value=40),
    event("late", "payment", "03-11", "03-14"),
    event("corrected", "purchase", "03-08", event_id="e1", order_id="o1", value=50),
    event("corrected", "purchase", "03-08", "03-13", event_id="e1", order_id="o1", value=80),
    *[event("twice", "purchase", "03-05", event_id="e2", value=5)] * 2,
    event("second", "purchase", "03-05 10:00", order_id="o1", item_id="pen", value=5),
    event("second", "purchase", "03-05 10:00", order_id="o2", item_id="pen", value=5),
    event("second", "return", "03-08 10:00", order_id="o2", item_id="pen", value=-5),
    event("repeat", "purchase", "03-01", order_id="r1", item_id="ink", quantity=4),
    event("repeat", "purchase", "03-03", order_id="r2", item_id="ink", quantity=4),
    event("repeat", "return", "03-04", "03-07", order_id="credit", item_id="ink", quantity=-1),
    event("repeat", "purchase", "03-06", order_id="r3", item_id="ink", quantity=4),
    event("repeat", "purchase", "03-08", order_id="r4", item_id="ink", quantity=4),
    event("repeat", "return", "03-09", item_id="never bought"),
    event("hasty", "purchase", "03-05 10:00", "03-06", item_id="cup"),
    event("hasty", "return", "03-05 15:00", "03-06", item_id="cup"),
    event("A", "purchase", "03-01"),
    event("A", "purchase", "03-12"),
    event("B", "purchase", "03-01"),
    *[event("lines", "purchase", "03-05", order_id="o1", value=value) for value in (10, 20, 30)],
    event("lines", "purchase", "03-06", order_id="o2", value=40),
    event("basket", "signup", "01-20"),
    *[event("basket", "purchase", "03-05", order_id="b1", value=value) for value in (10, 20)],
    event("basket", "purchase", "03-06", "03-07", order_id="b1", value=30),
    event("basket", "purchase", "03-05", order_id="b2", value=40),
    *[event("basket", "purchase", "03-08", value=value) for value in (1, 2)],
    event("A", "usage", "03-09"),
    event(None, "view", "03-05", visitor_id="visitor"),
    event("known", "purchase", "03-13", value=9),
    *[event("clicks", "view", f"03-10 {time}") for time in ("10:00", "10:50")],
    event("clicks", "view", "03-10 10:25", "03-12"),
    event("mailed", "contact", "03-01", campaign_id="before"),
    event("mailed", "contact", "03-12", campaign_id="after"),
    event("mailed", "response", "02-20"),
    event("replied", "response", "03-11"),
    event("bad", "delinquency", "02-28", episode_id="l1", value=90),
    event("unclear", "delinquency", "02-10", episode_id="l2", value=30),
    event("good", "delinquency", "02-29", episode_id="l3", value=90),
    event("good", "delinquency", "02-10", episode_id="another", value=90),
    event("odd", "it's {odd} <b>", "03-10"),
    *[
        event(name, "signup", "01-20")
        for name in ("A", "B", "C", "late", "clicks", "upgraded", "cleared", "conflict", "known", "mailed")
    ],
]
ATTRIBUTES = [
    plan("upgraded", "basic", "02-01"),
    plan("upgraded", "pro", "03-05", "03-12"),
    plan("cleared", "pro", "02-01"),
    plan("cleared", None, "03-01"),
    plan("conflict", "basic", "02-01"),
    plan("conflict", "pro", "02-01"),
]
EPISODES = [
    *[episode("twice", "s0", "subscription", "02-01")] * 2,
    episode("returning", "s1", "subscription", "02-01", "02-21"),
    episode("returning", "s2", "subscription", "03-01"),
    episode("gone", "s3", "subscription", "02-01", "03-09", "03-13"),
    episode("bad", "l1", "loan", "01-31", amount=100.0),
    episode("unclear", "l2", "loan", "01-31", amount=200.0),
    episode("good", "l3", "loan", "01-31", amount=300.0),
    episode("mailed", "m1", "mailing", "02-12"),
    episode("replied", "m2", "mailing", "02-12"),
]
TASKS = {
    "purchase_7d": {"label": {"event": "purchase", "horizon_days": 7}},
    "daily": {"every": "day", "from": "2024-03-10", "label": {"absent": "purchase", "horizon_days": 1}},
    "orders": {"label": {"event": "purchase", "agg": "orders", "horizon_days": 7}},
    "large_lines": {
        "label": {"event": "purchase", "where": {"value": {"min": 20}}, "agg": "count", "horizon_days": 7}
    },
    "first_order": {
        "population": {"has": "signup", "lacks": "purchase"},
        "targeting": {"attributes": {"Plan": "PRO"}},
        "label": {"event": "purchase", "horizon_days": 7},
    },
    "returns": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 14},
    },
    "churn": {
        "population": {"episode": "subscription"},
        "label": {"episode_ends": True, "horizon_days": 7},
        "predict": ["survival"],
    },
    "credit": {
        "every": "episode",
        "population": {"episode": "loan"},
        "label": {
            "event": "delinquency",
            "where": {"value": {"min": 90}},
            "indeterminate": {"where": {"value": {"min": 30}}},
            "horizon_months": 1,
        },
    },
    "mail": {
        "every": "episode",
        "population": {"episode": "mailing"},
        "label": {"event": "response", "gap_days": 28, "horizon_days": 14},
    },
}
FEATURES = {
    "spend": {"event": "purchase", "agg": "sum", "days": [7, 30]},
    "orders": {"event": "purchase", "agg": "orders", "days": [30]},
    "payments": {"event": "payment", "agg": "count"},
    "since_buy": {"event": "purchase", "agg": "recency"},
    "tenure": {"event": "purchase", "agg": "count", "days": [1]},
    "purchase_recency": {"event": "signup", "agg": "recency"},
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    warehouse = Warehouse(
        tmp_path_factory.mktemp("cases"),
        tasks=TASKS,
        features=FEATURES,
        event_roles={"action": "push"},
        now="2024-04-01",
    )
    feeds = ["purchase", "return", "subscription", "delinquency", "response"]
    warehouse.write("events", EVENTS).write("attributes", ATTRIBUTES).write("episodes", EPISODES)
    warehouse.settings["episodes"] = {"from": warehouse.settings["episodes"], "fields": ["amount"]}
    warehouse.write(
        "identities", [{"visitor_id": "visitor", "customer_id": "known", "linked_at": at("03-13")}]
    )
    warehouse.write(
        "watermarks",
        [{"event_type": feed, "complete_through": at("04-01"), "recorded_at": at("04-01")} for feed in feeds],
    )
    return warehouse.build("landmark__snapshots")


@pytest.fixture(scope="module")
def snapshots(shop):
    return shop.query("select * from landmark__snapshots order by as_of, episode_id")


@pytest.fixture
def rows(snapshots):
    return lambda task, customer: snapshots[(snapshots.task == task) & (snapshots.customer_id == customer)]


@pytest.fixture
def row(rows):
    return lambda customer, as_of=T, task="purchase_7d": rows(task, customer).set_index("as_of").loc[as_of]


def test_an_event_at_the_cutoff_belongs_to_the_label(row):
    assert (row("tie").spend_7d, row("tie").label, row("tie").outcome_value) == (10, 1, 20)


def test_a_late_arrival_is_seen_once_it_has_arrived(row):
    assert [row("late", at(day), "daily").payments_all for day in ("03-12", "03-14", "03-15")] == [0, 1, 1]


def test_a_correction_replaces_the_event_when_it_arrives(row):
    assert [(row("corrected", day).spend_30d, row("corrected", day).orders_30d) for day in (T, NEXT)] == [
        (50, 1),
        (80, 1),
    ]


def test_a_row_loaded_twice_counts_once(row, rows):
    assert row("twice").spend_30d == 5
    assert (rows("churn", "twice").as_of == T).sum() == 1


def test_purchases_in_one_second_are_not_each_others_history(rows):
    lines = rows("returns", "second")
    assert list(lines.label) == [0, 1]
    assert list(lines.item_lines_all) == list(lines.purchase_orders_all) == [0, 0]


def test_a_cancellation_matches_the_latest_earlier_line_from_when_it_arrives(rows, shop):
    lines = rows("returns", "repeat")
    assert list(lines.label) == [0, 1, 0, 0]
    assert list(lines.item_returns_all) == [0, 0, 0, 1]
    assert list(shop.query("select customer_id from landmark__returns where not is_matched").customer_id) == [
        "repeat"
    ]


def test_a_line_that_was_cancelled_before_it_arrived_is_indeterminate(rows):
    assert list(rows("returns", "hasty").is_indeterminate) == [True]


def test_purchases_without_a_value_are_not_worth_zero(row):
    assert (pd.isna(row("A").outcome_value), row("B").outcome_value) == (True, 0)


def test_quiet_customers_keep_their_rows(row):
    assert [row(name).label for name in "ABC"] == [1, 0, 0]
    assert row("C").orders_30d == 0
    assert pd.isna(row("C").since_buy)


def test_a_dimension_is_read_as_it_was_known(row):
    assert (row("upgraded").plan, row("upgraded", NEXT).plan) == ("basic", "pro")
    assert pd.isna(row("cleared").plan)


def test_a_conflicting_dimension_is_settled_by_its_value_and_marked(row, shop):
    assert row("conflict").plan == "pro"
    assert list(
        shop.query("select customer_id from landmark__attributes where is_conflicting").customer_id
    ) == ["conflict"]


def test_missing_telemetry_is_not_zero(row):
    assert pd.isna(row("B").usage_count_7d)
    assert (row("A").usage_count_7d, row("B", NEXT).usage_count_7d) == (1, 0)


def test_lines_are_not_orders(row):
    assert (row("lines").orders_30d, row("lines").purchase_order_value) == (2, 50)


def test_spend_is_net_of_known_returns(row):
    assert row("second").purchase_net_spend_all == 5


def test_a_visitor_is_scored_until_the_link_is_known_and_gets_the_outcome(row, rows):
    assert list(rows("purchase_7d", "visitor").as_of) == [T]
    assert row("visitor").label == 1
    assert (pd.isna(row("known").view_recency), row("known", NEXT).view_recency) == (True, 13)


def test_a_late_click_joins_two_sessions_once_it_arrives(row):
    assert [row("clicks", at(day), "daily").activity_sessions_7d for day in ("03-11", "03-12")] == [2, 1]


def test_only_earlier_actions_are_features(row):
    assert (row("mailed").prior_campaign_id, row("mailed").contact_count_30d) == ("before", 1)


def test_the_modelling_population_is_wider_than_the_targeting_one(snapshots):
    chosen = snapshots[(snapshots.task == "first_order") & (snapshots.as_of == T)].set_index("customer_id")
    assert "C" in chosen.index
    assert "A" not in chosen.index
    assert list(chosen.index[chosen.eligible]) == ["conflict"]


def test_a_returning_subscriber_starts_a_new_episode(rows, row):
    weeks = rows("churn", "returning").set_index("as_of")
    assert list(weeks.episode_id.loc[: at("03-04")]) == ["s1", "s1", "s1", "s2"]
    assert list(weeks.label.loc[: at("03-04")]) == [0, 0, 1, 0]
    assert row("returning", T, "churn").episode_number == 2


def test_survival_runs_past_the_horizon_and_is_censored_at_the_watermark(row):
    left, stayed = row("returning", at("02-05"), "churn"), row("returning", T, "churn")
    assert (left.event_observed, left.duration) == (True, 16)
    assert (stayed.event_observed, stayed.duration) == (False, 20)  # The last day is one of grace.


def test_an_end_that_was_not_known_keeps_the_row_without_a_label(row):
    assert row("gone", T, "churn").is_indeterminate


def test_credit_is_bad_good_or_indeterminate_in_calendar_months(snapshots):
    loans = snapshots[snapshots.task == "credit"].set_index("customer_id")
    assert set(loans.label_end) == {at("02-29")}
    assert loans.label.fillna(-1).to_dict() == {"bad": 1, "unclear": -1, "good": 0}
    assert loans.amount.to_dict() == {"bad": 100, "unclear": 200, "good": 300}


def test_a_response_in_the_gap_does_not_count(snapshots):
    assert snapshots[snapshots.task == "mail"].set_index("customer_id").label.to_dict() == {
        "mailed": 0,
        "replied": 1,
    }


def test_an_unannounced_event_type_gets_features_and_stays_text(shop, row):
    catalog = shop.query("select * from landmark__feature_catalog where source = ?", "it's {odd} <b>")
    (week,) = catalog[catalog.window_days == 7].itertuples()
    assert (week.family, row("odd")[week.feature]) == ("usage", 1)


def test_a_declared_feature_replaces_the_built_in_one(row):
    assert row("C").purchase_recency == 51


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("feature_plan", {"max_features": 10}, "features, and the limit is 10"),
        ("spine_size", {"max_spine_rows": 100}, "spine rows, and the limit is 100"),
        (
            "input_summary",
            {"features": {"tier_now": {"attribute": "plna"}}},
            "'plna', which landmark_attributes lacks",
        ),
    ],
)
def test_a_declaration_that_the_data_cannot_meet_is_refused_by_name(shop, model, settings, message):
    outcome = shop.dbt("run", "--select", "+landmark__build", f"landmark__{model}", **settings)
    assert not outcome.success
    assert message in outcome.log


def test_episodes_that_share_an_id_are_refused(tmp_path):
    warehouse = Warehouse(tmp_path).write("events", EVENTS)
    warehouse.write(
        "episodes", [episode("A", "1", "loan", "02-01"), episode("A", "1", "subscription", "02-02")]
    )
    assert "one episode_id for both" in warehouse.dbt("run", "--select", "+landmark__vocabulary").log


def test_the_labels_are_censored_as_training_censors_them(shop):
    """SQL censors at the newest watermark, and training at each cut-off that it goes back to."""
    labels = shop.query(
        "from landmark__labels where task = 'churn' and duration is not null order by as_of, customer_id"
    )
    data = TaskData(
        task=Task.declared("churn", TASKS["churn"]),
        catalog=pd.DataFrame(columns=["feature"]),
        rows=shop.query("select *, 1 as weight from landmark__spine where task = 'churn'"),
        label_versions=shop.query("from landmark__label_versions where task = 'churn'"),
        now=shop.query("from landmark__clock").now_at.item(),
        outcomes=shop.query("from landmark__outcomes where task = 'churn'"),
        watermarks=shop.query("from landmark__task_watermarks where task = 'churn'"),
    )
    # A row that was censored before its window began has no duration in the table.
    followed = History(data).followed(data.now).query("label > 0")
    assert set(labels.event_observed) == {True, False}
    assert list(followed.is_observed) == list(labels.event_observed)
    assert list(followed.label) == pytest.approx(list(labels.duration))


def test_orders_count_once_however_many_lines_they_have_and_count_takes_the_lines(shop):
    labels = shop.query("select task, customer_id, label from landmark__labels where as_of = '2024-03-04'")
    labels = labels.set_index(["task", "customer_id"])["label"]
    assert (labels["orders", "repeat"], labels["orders", "A"]) == (2, 0)
    assert labels["orders", "basket"] == 4 and labels["large_lines", "basket"] == 3


def test_a_label_s_own_events_are_features_as_they_were_known(shop):
    past = OutcomeHistory.of(Task.declared("large_lines", TASKS["large_lines"]))
    known = shop.query(
        f"select customer_id, {past.last_period}, {past.recency} from landmark__features where as_of = ?", T
    )
    known = known.set_index("customer_id")
    assert known.loc["lines"].tolist() == [3, 5] and known.loc["tie", past.last_period] == 0
