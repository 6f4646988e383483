"""The tables that others take from the default build."""

import json
import re

import numpy as np
import pytest
from harness import ROOT
from sklearn.metrics import roc_auc_score


def test_each_customer_has_one_row_with_every_task_s_results(demo):
    customers = demo.query("from landmark__customers").set_index("customer_id")
    scores = demo.query("from landmark__scores order by rank")
    assert sorted(customers.index) == sorted(set(scores.customer_id))
    for task, rows in scores.groupby("task"):
        assert (
            customers[f"{task}_score"].dropna().to_dict() == rows.groupby("customer_id").score.max().to_dict()
        )
    lists = scores[scores.task == "next_product"].groupby("customer_id").episode_id.agg(", ".join)
    assert customers.next_product_list.dropna().to_dict() == lists.to_dict()
    assert (demo.home / "exports/landmark__customers.parquet").exists()


def test_the_user_s_schema_holds_the_documented_tables_and_no_others(demo):
    tables = demo.query("select table_schema, table_name from information_schema.tables")
    own = set(tables.table_name[tables.table_schema == "main"])
    docs = "".join(path.read_text() for path in ROOT.glob("docs/*.md"))
    assert own <= set(re.findall(r"landmark__\w+", docs)) and len(own) < 0.4 * len(tables)
    listed = re.findall(r"landmark__\w+", (ROOT / "docs/outputs.md").read_text())
    assert set(listed) <= own


def test_quality_by_segment_equals_a_plain_count(demo):
    tested = demo.query("""
        select tested.*, region
        from landmark__test_scores as tested join landmark__features using (customer_id, as_of)
        where task = 'purchase_7d'
    """).fillna({"region": "(unknown)"})
    found = demo.query("from landmark__segments where task = 'purchase_7d'")
    assert found.groupby("segment").row_count.sum().to_dict() == {
        "region": len(tested),
        "tenure": len(tested),
    }
    judged = found[found.segment == "region"].dropna()
    assert len(judged) > 1
    for row in judged.itertuples():
        rows = tested[tested.region == row.value].sort_values("score", ascending=False)
        assert (row.actual, row.roc_auc) == pytest.approx(
            (rows.label.mean(), roc_auc_score(rows.label, rows.score))
        )
        assert row.lift == pytest.approx(rows.label[: len(rows) // 10].mean() / row.actual, rel=0.1)


def test_coverage_counts_the_buyers_who_were_not_scored(demo):
    (found,) = demo.query("from landmark__coverage where task = 'order_42d'").itertuples()
    labels = "select * from landmark__labels where task = 'order_42d' and as_of between ? and ?"
    rows = demo.query(labels, found.first_as_of, found.last_as_of)
    buyers = demo.query(
        f"""
        select distinct as_of, events.customer_id
        from (select distinct as_of, label_end from ({labels})) join landmark__events as events
            on event_time >= as_of and event_time < label_end and event_type = 'purchase' and year(known_until) = 9000
        """,
        *(found.first_as_of, found.last_as_of),
    )
    assert (found.covered_count, found.outcome_count) == (
        rows.label.sum(),
        len(buyers),
    ) and found.coverage < 0.9


def test_drivers_point_the_way_that_the_simulation_does(demo):
    drivers = demo.query("from landmark__importance").set_index(["task", "feature"])
    debt, housing = drivers.loc["credit_bad", "debt_to_income"], drivers.loc["credit_bad", "housing"]
    assert (debt.direction, housing.direction) == ("up", "by_value")
    assert [band["value"] for band in json.loads(housing.bands)] == ["rent", "own"]
    assert np.isclose(sum(band["share"] for band in json.loads(debt.bands)), 1, atol=0.001)


def test_no_reason_is_in_the_model_s_own_terms(demo):
    reasons = " | ".join(
        demo.query(
            "select distinct unnest([reason_1, reason_2, reason_3]) as said from landmark__scores"
        ).said.dropna()
    )
    assert not re.findall(
        r"halved|variance|multiples|spread of|against the|in usual gaps|\bnan\b|[{}_]", reasons
    )
