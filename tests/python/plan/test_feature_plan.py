"""Which features a project gets, and what the ledger adds up for them."""

import json
import re

import pytest

from landmark.errors import Refusal
from landmark.plan.aggregates import AGGREGATES, Aggregate
from landmark.plan.customer_features import Term
from landmark.plan.feature_plan import feature_plan
from landmark.plan.grids import DAY_US
from landmark.plan.settings import Settings
from landmark.plan.supplied import Column, FeatureModel

TYPES = ["purchase", "return", "view", "ticket_opened", "ticket_resolved", "contact"]
KEY = [Column("customer_id", "VARCHAR"), Column("as_of", "TIMESTAMP")]
TASKS = {
    "lines": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 9},
    },
    "churn": {"population": {"episode": "plan"}, "label": {"episode_ends": True, "horizon_days": 30}},
}


def plan(types=TYPES, fields=(), models=(), **variables):
    vocabulary = [*(Term("event", word) for word in types), Term("attribute", "plan", 2)]
    return feature_plan(Settings.declared(variables), vocabulary, fields, models)


def catalog(*arguments, **variables):
    return {row["feature"]: row for row in plan(*arguments, **variables)["catalog"]}


def test_the_plan_is_plain_json_whatever_the_order_of_the_vocabulary():
    made = plan(tasks=TASKS)
    assert json.loads(json.dumps(made)) == made == plan(TYPES[::-1], tasks=TASKS)


def test_a_family_needs_the_data_that_feeds_it():
    families = {row["family"] for row in catalog(["purchase"]).values()}
    assert families == {"purchases", "trajectory", "relationship"}
    assert {row["family"] for row in catalog().values()} - families == {"usage", "experience", "actions"}


def test_formulas_read_only_features_that_are_measured():
    features = plan()["features"]
    formulas = " ".join(feature.get("formula", "") for feature in features)
    read = set(re.findall(r"[a-z]+_\w+", formulas))
    assert len(read) > 20
    assert read <= {feature["name"] for feature in features if "agg" in feature}


def test_a_declared_feature_takes_the_place_of_the_built_in_one():
    replaced = catalog(features={"purchase_recency": {"event": "view", "agg": "recency"}})
    assert list(replaced) == list(catalog())
    assert (replaced["purchase_recency"]["source"], replaced["purchase_recency"]["is_declared"]) == (
        "view",
        True,
    )


def test_a_skipped_attribute_has_no_feature_and_no_limit():
    assert "plan" in catalog()
    assert "plan" not in catalog(skip_attributes="Plan", max_categories=1)


def test_features_share_streams_and_totals():
    features = {
        "spend": {"event": ["purchase", "return"], "agg": "sum", "days": 7},
        "basket": {"event": ["return", "purchase"], "agg": "mean", "days": 7},
        "orders": {"event": "purchase", "agg": "orders", "days": [30, 7]},
    }
    made = plan(features=features, default_features=False)
    assert [(each["unit"], each["events"], each["days"]) for each in made["streams"]] == [
        ("event", ["purchase"], None),
        ("event", ["return"], None),
        ("order", ["purchase"], 30),
    ]
    assert made["formulas"] == {
        "spend_7d": "totals.sum_2",
        "basket_7d": "totals.sum_2 / nullif(totals.valued_3, 0)",
        "orders_30d": "totals.count_5",
        "orders_7d": "totals.count_6",
    }
    assert made["totals"][1] == {"name": "sum_2", "streams": [1, 2], "stat": "sum", "days": 7}
    assert [row["reach_us"] for row in made["stream_types"]] == [None, None, 30 * DAY_US + DAY_US // 48]
    assert made["has_keys"]


def test_an_aggregate_is_one_entry(monkeypatch):
    monkeypatch.setitem(
        AGGREGATES, "energy", Aggregate("event", "sqrt({squares})", "The root of the squares.")
    )
    made = plan(features={"f": {"event": "view", "agg": "energy"}}, default_features=False)
    assert (made["formulas"], made["has_keys"]) == ({"f_all": "sqrt(totals.squares_2)"}, False)


def test_min_and_max_read_the_stream_of_a_sum():
    features = {agg: {"event": "purchase", "agg": agg, "days": [7, "all"]} for agg in ("sum", "min", "max")}
    made = plan(features=features, default_features=False)
    assert (len(made["streams"]), made["has_keys"]) == (1, False)
    totals = {f"totals.{total['name']}": (total["stat"], total["days"]) for total in made["totals"]}
    assert [totals[made["formulas"][name]] for name in ("min_7d", "min_all", "max_7d", "max_all")] == [
        ("smallest", 7),
        ("smallest", None),
        ("largest", 7),
        ("largest", None),
    ]


def test_only_windows_of_usage_are_telemetry():
    assert plan(["purchase"])["telemetry"] == []
    telemetry = {feature["name"] for feature in plan()["telemetry"]}
    assert {"activity_sessions_1d", "activity_count_28d"} <= telemetry
    assert not {"view_recency", "purchase_orders_7d"} & telemetry


def test_lines_and_episodes_have_features_only_for_a_task_about_them():
    fields = [Column("started_at", "TIMESTAMP"), Column("amount", "DOUBLE"), Column("plan", "VARCHAR")]
    assert {row["relation"] for row in catalog(fields=fields).values()} == {"landmark__features"}
    made = plan(fields=fields, tasks=TASKS)
    assert "item_return_rate_90d" in [feature["name"] for feature in made["line_features"]]
    assert [(each["name"], each["column"], each["type"]) for each in made["episode_features"][3:]] == [
        ("amount", "amount", "number"),
        ("plan_5fc251", "plan", "text"),
    ]


def test_activity_needs_the_library_and_regular_snapshots_of_episodes():
    once = TASKS["churn"] | {"every": "episode"}
    assert plan(tasks=TASKS)["episode_activity"]["tasks"] == ["churn"]
    assert not plan(tasks={"once": once})["episode_activity"]
    assert not plan(["contact"], tasks=TASKS)["episode_activity"]
    declared = {"views": {"event": "view", "agg": "recency"}}
    assert not plan(tasks=TASKS, default_features=False, features=declared)["episode_activity"]


def test_a_standing_names_the_first_text_field_and_leaves_out_actions():
    fields = [Column("seats", "DOUBLE"), Column("module", "VARCHAR"), Column("region", "VARCHAR")]
    rows = catalog(fields=fields, tasks=TASKS)
    assert json.loads(rows["episode_standing_of_view"]["definition"])["column"] == "module"
    assert "episode_standing_of_contact" not in rows
    assert "contact" not in rows["episode_events"]["source"]


def test_activity_gives_way_to_the_names_that_stored_models_know():
    rows = catalog(
        fields=[Column("episode_events", "DOUBLE")],
        models=[FeatureModel("own", [*KEY, Column("episode_active_days", "INT")], "")],
        features={"episode_recency": {"event": "view", "agg": "recency"}},
        tasks=TASKS,
    )
    sources = [rows[f"episode_{name}"]["source"] for name in ("events", "active_days", "recency")]
    assert sources == ["episodes", "own", "view"]


def test_a_feature_model_belongs_to_the_table_of_its_key():
    models = [
        FeatureModel("baskets", [*KEY, Column("Dearest", "DECIMAL(18,4)")], "a"),
        FeatureModel("gifts", [*KEY, Column("episode_id", "VARCHAR"), Column("wrap", "VARCHAR")], "b"),
        FeatureModel("unbuilt", [], "c"),
    ]
    supplied = [row for row in catalog(models=models).values() if row["aggregate"] == "supplied"]
    assert [(row["feature"], row["relation"], row["data_type"]) for row in supplied] == [
        ("dearest", "landmark__features", "number"),
        ("wrap", "landmark__episode_features", "text"),
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"max_features": 10}, "features, and the limit is 10"),
        ({"max_categories": 1}, "'plan' has 2 categories, and the limit is 1"),
        ({"models": [FeatureModel("m", KEY[:1], "")]}, "model m needs the columns customer_id and as_of"),
        ({"models": [FeatureModel("m", [*KEY, Column("plan", "INT")], "")]}, "column 'plan', which is taken"),
        (
            {"models": [FeatureModel("m", [*KEY, Column("score", "INT")], "")]},
            "column 'score', which is taken",
        ),
        (
            {"tasks": TASKS, "features": {"line_price": {"attribute": "plan"}}},
            "a purchase line's own feature",
        ),
        ({"tasks": TASKS, "features": {"episode_age": {"attribute": "plan"}}}, "an episode's own feature"),
    ],
)
def test_a_plan_that_cannot_be_met_is_refused(arguments, words):
    with pytest.raises(Refusal, match=words):
        plan(**arguments)
