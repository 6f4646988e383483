"""Simulated exports with hindsight in them, built as a user would build them."""

import json

import pandas as pd
import pytest
import simulated_hindsight as simulated
from harness import Warehouse

FIELDS = ["total_paid", "last_login_date", "cancellation_reason"]
ATTRIBUTES = ["orders_count", "total_spent"]
MONTHLY = {"every": "month", "from": "2022-09-01"}
CHURN = MONTHLY | {"population": {"episode": "plan"}, "label": {"episode_ends": True, "horizon_days": 28}}
BUYS = MONTHLY | {"population": {"has": "purchase"}, "label": {"event": "purchase", "horizon_days": 28}}

pytestmark = pytest.mark.nights


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    plans, shop = simulated.subscriptions(0, 1000), simulated.shop(1, 800)
    warehouse = Warehouse(
        tmp_path_factory.mktemp("hindsight"),
        tasks={
            "churn": CHURN | {"families": ["decision"]},
            "vouched": CHURN | {"families": ["decision"], "trusted_inputs": ["total_paid"]},
            "buys": BUYS,
            "gold_buys": BUYS | {"population": {"has": "purchase", "attributes": {"tier": "gold"}}},
        },
        skip_attributes=["tier"],
        studies=[],
        audit_cutoffs=1,
    )
    episodes = (
        plans.rows.join(plans.columns).rename(columns={"known_at": "started_at"}).assign(episode_type="plan")
    )
    customers = shop.rows.join(shop.columns).rename(columns={"known_at": "created_at"})
    buyers = {"customer_id": lambda rows: "b" + rows["customer_id"]}
    warehouse.write("events", pd.concat([plans.events, shop.events.assign(**buyers)]))
    warehouse.write("episodes", episodes).write("attributes", customers.assign(**buyers))
    settings = warehouse.settings
    settings["episodes"] = {"from": settings["episodes"], "fields": ["price", "billing", *FIELDS]}
    settings["attributes"] = {
        "from": settings["attributes"],
        "columns": {"valid_from": "created_at"},
        "fields": ["segment", "tier", *ATTRIBUTES],
    }
    return warehouse.build()


def test_each_leak_is_named_with_the_line_that_settles_it(built):
    left_out = built.query("from landmark__left_out_inputs").set_index(["task", "feature"])
    assert set(left_out.loc["churn"].index) == set(FIELDS)
    assert set(left_out.loc["vouched"].index) == set(FIELDS) - {"total_paid"}
    assert set(left_out.loc["buys"].index) == set(ATTRIBUTES)

    field, attribute = left_out.loc["churn", "total_paid"], left_out.loc["buys", "total_spent"]
    assert "`total_paid` knows the future" in field["message"]
    assert (
        "`fields: [price, billing]`" in field["remedy"]
        and "`trusted_inputs: [total_paid]`" in field["remedy"]
    )
    assert "dbt snapshot" in attribute["remedy"]
    assert "`landmark_skip_attributes: [tier, orders_count, total_spent]`" in attribute["remedy"]


def test_the_models_that_serve_have_the_honest_inputs_and_none_of_the_leaks(built):
    models = built.query("from landmark__models where status = 'serving'").set_index("task")
    inputs = models["inputs"].map(json.loads).map(set)
    assert not inputs["churn"] & set(FIELDS) and not inputs["buys"] & set(ATTRIBUTES)
    assert "total_paid" in inputs["vouched"] and "segment" in inputs["buys"]

    auc = built.query("from landmark__metrics where is_served and split = 'test' and metric = 'roc_auc'")
    assert auc.set_index("task")["value"]["churn"] == pytest.approx(0.5, abs=0.08)
    mean = built.query("select avg(score) as mean from landmark__scores where task = 'churn'")["mean"].item()
    assert mean == pytest.approx(0.095, abs=0.03)


def test_a_task_whose_rows_were_chosen_with_hindsight_fails_the_audit_and_is_not_scored(built):
    assert "gold_buys" not in set(built.query("from landmark__scores")["task"])
    failed = built.query("select task, check_name from landmark__audit where not is_passed")
    assert failed.values.tolist() == [["gold_buys", "no_outcome_signs"]]


def test_each_leak_has_an_alert_and_no_task_that_had_it_is_told_to_use_its_scores(built):
    alerts = built.query("from landmark__alerts where kind = 'hindsight'")
    assert set(alerts["subject"]) == {*FIELDS, *ATTRIBUTES, "tier in the population of gold_buys"}
    assert 'class="pill use">Use<' not in (built.home / "report.html").read_text()


def test_the_check_before_a_build_names_the_same_columns(built):
    printed = built.landmark("check").log
    assert all(f"`{name}` knows the future" in printed for name in [*FIELDS, *ATTRIBUTES, "tier"])
    assert printed.count("knows the future") == 6
