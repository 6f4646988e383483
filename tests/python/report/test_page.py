"""The report in a real browser."""

import json
import os
import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from landmark.plan.tasks import Task
from landmark.report.advice import advise
from landmark.report.content import TaskResults
from landmark.report.page import render

NOW = datetime(2024, 3, 11)
HOSTILE = """<script>document.title='ran'</script><img src="x.png"> {{ 7 * 7 }} $\\frac{$ =1+1 """ + "w" * 90
RUN = {
    "dataset": HOSTILE,
    "run_id": "r1",
    "now_at": NOW,
    "run_started_at": NOW,
    "is_availability_assumed": True,
    "is_simulated": False,
}
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def metrics(**values):
    return [
        {"model": "xgboost", "is_served": True, "metric": metric, "value": value}
        | {"lower": value - 0.02, "upper": value + 0.02}
        for metric, value in values.items()
    ]


def rule(**values):
    return [row | {"model": "last_period", "is_served": False} for row in metrics(**values)]


def alert(severity="warning", task=None):
    texts = dict.fromkeys(["subject", "message", "remedy"], HOSTILE)
    return {
        "severity": severity,
        "task": task,
        "kind": "stalled_feed",
        "delivery": "failed: HTTP 500",
        "is_undelivered": True,
        **texts,
    }


SPEND = Task.declared("spend", {"label": {"event": "purchase", "agg": "sum", "horizon_days": 7}})
YEAR = Task.declared("year", {"label": {"event": "purchase", "agg": "sum", "horizon_days": 365}})
TASK = TaskResults(
    declared=Task.declared(HOSTILE, {"label": {"event": "purchase", "horizon_days": 7}}),
    status="serving",
    message=HOSTILE,
    predictor="xgboost",
    cutoff_at=NOW,
    needs_new_holdout=False,
    scored_count=1200,
    scored_as_of=NOW,
    metrics=metrics(roc_auc=0.8, ece=0.03),
    lift=[
        {"model": "xgboost", "decile": decile, "actual": 0.5 / decile, "gain": (decile / 10) ** 0.4}
        for decile in range(1, 11)
    ],
    reliability=[{"model": "xgboost", "predicted": rate, "actual": rate} for rate in (0.01, 0.2)],
    backtest=[row | {"origin_at": NOW} for row in metrics(roc_auc=0.8)],
    splits=[
        {
            "split": "train",
            "horizon_days": None,
            "first_as_of": NOW - timedelta(90),
            "last_as_of": NOW - timedelta(30),
        }
    ],
    drivers=[{"feature": HOSTILE, "description": HOSTILE, "importance": 1.0}],
    audit=[{"check_name": "as_of_features", "is_passed": False, "detail": HOSTILE}],
    drift=[{"feature": HOSTILE, "status": "drifted", "psi": 2.0, "psi_limit": 0.3}],
    campaigns=[
        {"campaign_id": HOSTILE, "score_band": "all", "pending_count": 7, "uplift_message": HOSTILE}
        | {"treatment_count": 900, "holdout_count": 100, "treatment_rate": 0.15, "holdout_rate": 0.1}
        | {"effect": 0.05, "effect_lower": -0.01, "effect_upper": 0.11}
    ],
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in [*CHROMIUM_FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    # Given a driver, Selenium does not start its manager, which downloads browsers and reports usage.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def visit(browser, path, width=375):
    """Open a page. Gives the addresses that it asked for, and the pixels by which it overflows sideways."""
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 700}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(path.as_uri())
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent" and event["params"]["documentURL"] == path.as_uri()
    ]
    overflow = browser.execute_script("return document.documentElement.scrollWidth") - width
    return [url for url in asked if url != path.as_uri() and not url.startswith("data:")], max(overflow, 0)


def text_of(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def test_the_browser_would_notice_a_request_and_an_overflow(browser, tmp_path):
    path = tmp_path / "bad.html"
    path.write_text('<meta name="viewport" content="width=device-width"><img src="x.png" width="900">')
    asked, overflow = visit(browser, path)
    assert asked == [(tmp_path / "x.png").as_uri()] and overflow > 0


def test_names_stay_text_and_fit_a_phone(browser, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(render(RUN, [alert(task=HOSTILE)], [TASK]), encoding="utf-8")
    assert visit(browser, path) == ([], 0)
    assert not browser.find_elements(By.CSS_SELECTOR, "script, img")
    assert browser.title.startswith("Landmark")
    for place in (".task h2", "#advice a", "#alerts b", ".drivers span", "details .rows .note"):
        assert text_of(browser, place)[0] == HOSTILE
    assert "-1.0% to +11.0%" in text_of(browser, ".campaign")[0]
    assert "The webhook failed: HTTP 500" in text_of(browser, "#alerts")[0]
    assert not text_of(browser, ".simulated")


@pytest.mark.parametrize("width", [375, 800, 1280])
def test_the_demo_report_is_whole_and_needs_no_network(browser, demo, width):
    assert visit(browser, demo.home / "report.html", width) == ([], 0)
    tasks = demo.query("select task from landmark__tasks order by task")["task"].tolist()
    assert text_of(browser, "#advice a") == text_of(browser, ".task h2") == tasks
    assert text_of(browser, ".simulated")[0].startswith("Simulated data")
    section = f"#task-{tasks.index('purchase_7d') + 1}"
    charts = browser.find_elements(By.CSS_SELECTOR, f"{section} svg")
    assert len(charts) == 4 and min(chart.size["width"] for chart in charts) > 240
    assert {"Tiers, in the test", "Drivers", "Drift", "Leakage audit"} <= set(
        text_of(browser, f"{section} h3")
    )
    auc = demo.query(
        "select value from landmark__metrics"
        " where task = 'purchase_7d' and is_served and split = 'test' and metric = 'roc_auc'"
    )["value"].item()
    assert f"{auc:.3f}" in text_of(browser, f"{section} .served")[0]


@pytest.mark.parametrize(
    ("change", "alerts", "level", "words"),
    [
        ({}, [], "use", "50.0% of the top tenth had the outcome, and 5.0%"),
        ({}, [alert(task="another")], "use", "50.0% of the top tenth had the outcome, and 5.0%"),
        ({}, [alert()], "care", "1 open alert"),
        ({}, [alert() | {"kind": "hindsight"}], "care", "knowing the future"),
        ({}, [alert("error", "another")], "stop", "not published"),
        ({"metrics": metrics(roc_auc=0.51)}, [], "stop", "chance"),
        ({"metrics": metrics(roc_auc=0.8, ece=0.1)}, [], "care", "10 points"),
        ({"outcomes": [{"is_ranking_off": True, "roc_auc": 0.45}]}, [alert()], "stop", "published scores"),
        ({"metrics": []}, [], "care", "no outcomes yet"),
        ({"needs_new_holdout": True}, [], "care", "flatter"),
        ({"status": "quarantined"}, [], "care", "older"),
        ({"status": "quarantined", "predictor": None, "message": "It leaks."}, [], "stop", "It leaks."),
        ({"status": "needs_data", "predictor": None, "message": "Needs 50."}, [], "wait", "Needs 50."),
        ({"declared": SPEND, "metrics": metrics(r2=0.3)}, [], "use", "averaged 0.50"),
        ({"metrics": metrics(roc_auc=0.8) + rule(roc_auc_lead=-0.05)}, [], "care", "own outcome did better"),
        ({"metrics": metrics(roc_auc=0.8) + rule(roc_auc_lead=-0.01)}, [], "use", "top tenth"),
        (
            {"declared": SPEND, "metrics": metrics(r2=0.3, mae=9) + rule(mae_lead=-2, rmse_lead=0)},
            [],
            "care",
            "did better",
        ),
        (
            {"declared": SPEND, "metrics": metrics(r2=0.3, mae=9) + rule(mae_lead=-2, rmse_lead=5)},
            [],
            "use",
            "averaged",
        ),
        ({"declared": SPEND, "metrics": metrics(r2=0.3, bias=0.99)}, [], "care", "99% too high"),
        ({"declared": SPEND, "metrics": metrics(r2=0.3, bias=-0.14)}, [], "use", "averaged"),
        (
            {"declared": YEAR, "metrics": metrics(r2=0.3), "splits": [{"split": "test", "horizon_days": 91}]},
            [],
            "care",
            "91 days",
        ),
        ({"declared": SPEND, "metrics": metrics(r2=0.01)}, [], "stop", "a constant"),
    ],
)
def test_advice(change, alerts, level, words):
    advice = advise(replace(TASK, **change), alerts)
    assert advice.level == level and words in advice.reason


@pytest.mark.parametrize(
    ("lead", "level", "words"),
    [
        (0.1, "use", "40.0% took their first"),
        (0.01, "care", "not clearly better"),
        (-0.1, "care", "Popularity alone"),
    ],
)
def test_lists_must_clearly_beat_popularity(lead, level, words):
    declared = Task.declared("next", {"label": {"event": "purchase", "per": "item_id", "horizon_days": 28}})
    popularity = [row | {"model": "popularity"} for row in rule(map_at_10_lead=lead, precision_at_1=0.2)]
    advice = advise(
        replace(TASK, declared=declared, metrics=metrics(roc_auc=0.8, precision_at_1=0.4) + popularity), []
    )
    assert advice.level == level and words in advice.reason
