"""One shop, built when healthy and again two weeks later with a fault of every kind."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, Warehouse

from landmark.commands.run import GATE_TEST
from landmark.report import charts

START, HEALTHY, FAULTY = (pd.Timestamp(day) for day in ("2023-10-02", "2024-03-11", "2024-03-25"))
DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)
CUSTOMERS = np.array([f"c{number}" for number in range(400)])
HOSTILE = "<script>'x'{}</script>"
DOWNSTREAM_OF_CHECKS = ["build", "--select", "landmark__alerts+"]

SETTINGS = {
    "tasks": {
        "buy": {
            "every": "week",
            "population": {"has": "view"},
            "label": {"event": "purchase", "horizon_days": 7},
        }
    },
    "default_features": False,
    "features": {
        "views": {"event": "view", "agg": "count", "days": [7, "all"]},
        "tenure": {"event": "view", "agg": "tenure"},
        **{name: {"attribute": name} for name in ("country", "segment", "blank")},
    },
    "expectations": {
        "events": [
            {
                "type": "expect_column_values_to_be_between",
                "column": "value",
                "max_value": 999,
                "severity": "error",
            }
        ],
        "scores": [{"type": "expect_column_values_to_not_be_null", "column": "tier", "task": "buy"}],
    },
    "studies": [],
    "audit_cutoffs": 1,
    "audit_customers": 5,
}


def feed(event_type, daily_rates, start=START, end=FAULTY):
    """Punctual events, at a rate a day for each customer."""
    random = np.random.default_rng([*event_type.encode(), start.day])
    who = np.repeat(
        CUSTOMERS, random.poisson(np.broadcast_to(daily_rates, len(CUSTOMERS)) * ((end - start) / DAY))
    )
    times = (start + (end - start) * pd.Series(random.random(len(who)))).dt.floor("s")
    return pd.DataFrame(
        {
            "customer_id": who,
            "event_type": event_type,
            "event_time": times,
            "available_at": times,
            "value": 10.0,
        }
    )


def attribute(name, customers, value, since=START):
    return pd.DataFrame({"customer_id": customers, "attribute": name, "value": value, "valid_from": since})


def healthy_shop():
    """Every other customer is keen: views more, buys more and lives in DE."""
    is_keen = np.arange(len(CUSTOMERS)) % 2 == 0
    events = [
        feed("view", np.where(is_keen, 0.3, 0.1)),
        feed("purchase", np.where(is_keen, 0.07, 0.01)),
        feed("search", 0.05),
        feed("rare", 0.0002),
    ]
    attributes = [
        attribute("country", CUSTOMERS, np.where(is_keen, "DE", "US")),
        attribute("segment", CUSTOMERS, np.where(np.arange(len(CUSTOMERS)) % 3, "home", "work")),
        attribute("blank", CUSTOMERS[:1], None),
    ]
    return pd.concat(events, ignore_index=True), pd.concat(attributes), is_keen


def faulty_shop():
    events, attributes, is_keen = healthy_shop()
    is_new = events["event_time"] >= HEALTHY
    is_rewritten = (events["event_type"] == "view") & events["event_time"].between(HEALTHY - DAY, HEALTHY)
    purchases = feed("purchase", np.where(is_keen, 0.02, 0.2), start=HEALTHY)
    purchases.loc[
        (purchases["event_time"] > FAULTY - 6 * DAY) & (purchases.index % 3 == 0), "available_at"
    ] += 30 * HOUR
    purchases.loc[0, "value"] = 5000
    events = events[~(is_new & events["event_type"].isin(["search", "purchase"])) & ~is_rewritten]
    changes = [
        attribute("segment", CUSTOMERS, None, FAULTY - 3 * DAY),
        attribute("country", CUSTOMERS[:3], ["FR", "FR", HOSTILE], FAULTY - 3 * DAY),
        attribute("plan", ["c9", "c9"], ["basic", "pro"], FAULTY - 3 * DAY),
    ]
    return pd.concat([events, purchases, feed("view", 1.5, start=HEALTHY)]), pd.concat([attributes, *changes])


def look(shop, outcome, listening):
    return SimpleNamespace(
        outcome=outcome,
        alerts=shop.query("select * from landmark__alerts"),
        drift=shop.query("select * from landmark__drift").set_index("feature")["status"],
        published=shop.query("select max(as_of) as as_of from landmark__scores")["as_of"].item(),
        report=(shop.home / "report.html").read_text("utf-8"),
        sent=listening.take(),
    )


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Warehouse(tmp_path_factory.mktemp("faults"), **SETTINGS)


@pytest.fixture(scope="module")
def healthy(shop, listening):
    events, attributes, _ = healthy_shop()
    shop.write("events", events).write("attributes", attributes)
    return look(shop, shop.dbt("build", now=str(HEALTHY + 6 * HOUR)), listening)


@pytest.fixture(scope="module")
def faulty(shop, healthy, listening):
    events, attributes = faulty_shop()
    shop.write("events", events).write("attributes", attributes)
    shop.settings["now"] = str(FAULTY + 6 * HOUR)
    return look(shop, shop.dbt("build"), listening)


def message(build, kind, subject):
    alerts = build.alerts
    (alert,) = alerts[(alerts["kind"] == kind) & alerts["subject"].str.startswith(subject)].itertuples()
    return f"{alert.message} {alert.remedy}"


def test_a_healthy_shop_raises_nothing_and_publishes(healthy):
    assert healthy.outcome.success, healthy.outcome.log
    assert healthy.alerts.empty and healthy.sent == []
    assert healthy.published == HEALTHY
    assert "Simulated" not in healthy.report


def test_each_fault_raises_its_own_alert(faulty):
    found = faulty.alerts["kind"] + " " + faulty.alerts["subject"].str.split(",").str[0]
    assert sorted(found) == [
        "conflicting_attribute plan",
        "empty_feature segment",
        "failed_expectation events",
        "feature_drift view",
        "growing_delay purchase",
        "ranking_decayed buy",
        "score_drift buy",
        "scores_miss_outcomes buy",
        "served_features_differ buy",
        "stalled_feed search",
        "stalled_feed view",
        "unseen_category country",
        "volume_change purchase",
        "volume_change view",
    ]


def test_alerts_give_the_figures_to_act_on(faulty):
    assert "from 2024-03-11 on" in message(faulty, "stalled_feed", "search")
    assert "landmark_allowance_hours to 30" in message(faulty, "growing_delay", "purchase")
    assert "In 3 scored rows" in message(faulty, "unseen_category", "country")
    assert f"FR, {HOSTILE}" in message(faulty, "unseen_category", "country")
    assert "views_7d" in message(faulty, "served_features_differ", "buy")
    assert "1 of " in message(faulty, "failed_expectation", "events")


def test_an_empty_column_does_not_hide_drift_in_the_rest(faulty):
    assert faulty.drift[faulty.drift.index.notna()].to_dict() == {
        "blank": "not_assessable",
        "segment": "emptied",
        "views_7d": "drifted",
        "country": "stable",
        "views_all": "not_compared",
        "tenure": "not_compared",
    }


def test_an_error_stops_publication_but_not_the_webhook_or_the_report(faulty):
    assert faulty.outcome.statuses[GATE_TEST] == "fail"
    assert faulty.outcome.statuses["landmark__exports"] == "skipped"
    assert faulty.published == HEALTHY
    assert len(faulty.sent) == len(faulty.alerts) and faulty.sent[0].startswith("ERROR in events")
    assert "Publication stopped by 1 error" in faulty.report
    assert "<script>" not in faulty.report and "&lt;script&gt;" in faulty.report


def test_the_webhook_address_is_kept_nowhere(shop, faulty):
    assert "s3cr3t" not in faulty.outcome.log
    assert not [path for path in shop.home.rglob("*") if path.is_file() and b"s3cr3t" in path.read_bytes()]


def test_a_fatal_check_is_an_error_and_only_what_is_new_is_sent(shop, faulty, listening):
    shop.query("update landmark__expectations set is_passed = true")
    shop.query("update landmark__checks set is_passed = false, detail = 'Doubled.' where check_name = 'keys'")
    build = look(shop, shop.dbt(*DOWNSTREAM_OF_CHECKS), listening)
    shop.query("update landmark__checks set is_passed = true")
    assert not build.outcome.success and build.published == HEALTHY
    assert [text.splitlines()[0] for text in build.sent] == ["ERROR in keys: Doubled."]


def test_warnings_a_refusing_webhook_and_a_broken_report_do_not_stop_publication(
    shop, faulty, receiver, monkeypatch
):
    shop.query("update landmark__expectations set is_passed = true")
    shop.query("update landmark__task_status set status = 'quarantined', message = 'It leaks.'")
    shop.query(
        "insert into landmark__campaign_rules (campaign_id, subject, is_in_data)"
        " values ('spring', 'consnet', false)"
    )
    monkeypatch.setattr(charts, "draw", lambda task: 1 / 0)
    receiver.status = 500
    build = look(shop, shop.dbt(*DOWNSTREAM_OF_CHECKS), receiver)
    assert build.outcome.success and build.published == FAULTY
    assert build.outcome.statuses["landmark__has_no_warnings"] == "warn"
    assert build.outcome.statuses["landmark__webhook_and_report_worked"] == "warn"
    assert "consnet" in message(build, "unknown_campaign_rule", "campaign spring")
    for words in ("ZeroDivisionError", "It leaks.", "The webhook failed: HTTP 500"):
        assert words in build.report


@pytest.mark.parametrize(("contacted", "compared"), [(150, 250), (400, 400)])
def test_contacted_customers_are_not_held_against_the_scores_unless_all_were(
    shop, faulty, contacted, compared
):
    shop.query(
        "create or replace table main_landmark_work.landmark__treatments as"
        " select task, customer_id, episode_id, as_of, true as is_treated_early from landmark__spine"
        f" where as_of = '{HEALTHY}' limit {contacted}"
    )
    assert shop.dbt("run", "--select", "landmark__score_outcomes").success
    assert shop.query("select row_count from landmark__score_outcomes")["row_count"].item() == compared


def test_a_backdated_build_sends_nothing(shop, faulty, receiver):
    shutil.rmtree(shop.home / "sent_alerts")
    shop.query("update landmark__this_run set is_backdated = true")
    assert shop.dbt("run", "--select", "landmark__deliveries").success
    assert set(shop.query("select delivery from landmark__deliveries")["delivery"]) == {"backdated build"}
    assert receiver.take() == []


def test_every_kind_of_alert_is_documented():
    sql = "".join(path.read_text() for path in (ROOT / "models/alerts").glob("*.sql"))
    in_python = re.findall(r'"kind": "(\w+)"', (ROOT / "src/landmark/state/changes.py").read_text())
    documented = re.findall(
        r"^\| `(?!landmark_)(\w+)` \|", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE
    )
    assert sorted(re.findall(r"'(\w+)' as kind", sql) + in_python) == sorted(documented)
