"""The report in a real browser."""

import json
import re
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from report.browsing import text_of, visit
from selenium.webdriver.common.by import By

from landmark.plan.campaigns import Campaign
from landmark.plan.tasks import Task
from landmark.report.advice import advise
from landmark.report.campaigns import CampaignResults, Draws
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
    declared=Task.declared(
        HOSTILE, {"description": HOSTILE, "label": {"event": "purchase", "horizon_days": 7}}
    ),
    status="serving",
    message=HOSTILE,
    predictor="xgboost",
    cutoff_at=NOW,
    inputs=["views"],
    needs_new_holdout=False,
    scored_count=1200,
    scored_as_of=NOW,
    metrics=metrics(roc_auc=0.8, ece=0.03),
    lift=[
        {
            "model": "xgboost",
            "decile": decile,
            "actual": 0.5 / decile,
            "lift": 3.4 / decile,
            "gain": (decile / 10) ** 0.4,
        }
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
    drivers=[
        {"feature": HOSTILE, "description": HOSTILE, "importance": 1.0, "direction": "by_value"}
        | {"bands": json.dumps([{"value": HOSTILE, "share": 1, "effect": 0.2}])}
    ],
    audit=[{"check_name": "as_of_features", "is_passed": False, "detail": HOSTILE}],
    drift=[{"feature": HOSTILE, "status": "drifted", "psi": 2.0, "psi_limit": 0.3}],
    segments=[
        {
            "segment": HOSTILE,
            "value": HOSTILE,
            "customer_count": 1_234_567,
            "predicted": 0.1,
            "actual": 0.1,
            "lift": None,
        }
    ],
    tiers_now=[
        {"tier": "Very Likely", "row_count": 200, "total": 80},
        {"tier": "Likely", "row_count": 1000, "total": 40},
    ],
    tenths_now=[{"tenth": tenth, "row_count": 120, "total": 12} for tenth in range(1, 11)],
)
WHOLE = {
    "score_band": "all",
    "treatment_count": 900,
    "holdout_count": 100,
    "treatment_rate": 0.15,
    "holdout_rate": 0.1,
}
CAMPAIGN = CampaignResults(
    HOSTILE,
    Campaign(task=HOSTILE),
    TASK.declared,
    Draws(1, NOW, NOW, 900, 100, 1000, 0, None, None),
    [WHOLE | {"effect": 0.05, "effect_lower": -0.01, "effect_upper": 0.11}],
    uplift_message=HOSTILE,
)


def test_the_browser_would_notice_a_request_and_an_overflow(browser, tmp_path):
    path = tmp_path / "bad.html"
    path.write_text('<meta name="viewport" content="width=device-width"><img src="x.png" width="900">')
    asked, overflow = visit(browser, path)
    assert asked == [(tmp_path / "x.png").as_uri()] and overflow > 0


def test_names_stay_text_and_fit_a_phone(browser, tmp_path):
    path = tmp_path / "report.html"
    coded = alert(task=HOSTILE) | {"remedy": "Set `<img src=x>`."}
    path.write_text(render(RUN, [coded], [TASK], [CAMPAIGN]), encoding="utf-8")
    assert visit(browser, path) == ([], 0)
    assert not browser.find_elements(By.CSS_SELECTOR, "script, img")
    assert browser.title.startswith("Landmark")
    for place in (
        ".task h2",
        "#advice a",
        ".asked code",
        "#alerts b",
        ".drivers h4",
        ".effects span",
        "details .rows .note",
    ):
        assert text_of(browser, place)[0] == HOSTILE
    assert "Set <img src=x>. The webhook failed: HTTP 500" in text_of(browser, "#alerts")[0]
    assert "Likely is below the average of 10%" in text_of(browser, ".today")[0]
    assert not text_of(browser, ".simulated")


@pytest.mark.parametrize("width", [320, 800, 1280])
def test_the_demo_report_is_whole_and_needs_no_network(browser, demo, width):
    assert visit(browser, demo.home / "report.html", width, is_unfolded=True) == ([], 0)
    spilling = "return [...document.querySelectorAll('table')].filter(t => t.offsetWidth > t.parentNode.clientWidth + 1).length"
    assert browser.execute_script(spilling) == 0
    tasks = demo.query("select task from landmark__tasks order by task")["task"].tolist()
    assert text_of(browser, ".asked code") == tasks and text_of(browser, "#advice a") == text_of(
        browser, ".task h2"
    )
    assert text_of(browser, ".simulated")[0].startswith("Simulated data")
    assert "`" not in text_of(browser, "body")[0]
    charts = browser.find_elements(By.CSS_SELECTOR, f"#task-{tasks.index('purchase_7d') + 1} svg")
    assert len(charts) == 4 and min(chart.size["width"] for chart in charts) > 240


def test_the_demo_report_answers_a_manager_s_questions(browser, demo):
    visit(browser, demo.home / "report.html", 1280)
    section = f"#task-{text_of(browser, '.asked code').index('order_42d') + 1}"
    (page,) = text_of(browser, section)
    assert page.startswith("Which customers will buy in the next 42 days?")
    assert not re.search("AUC|XGBoost|PSI", page), "The engineer's terms are folded away."

    scores = demo.query("from landmark__scores where task = 'order_42d' order by score desc")
    assert (
        f"{len(scores):,} customers are scored, and about {scores.score.sum():.0f} of them will buy" in page
    )
    for tier, rows in scores.groupby("tier"):
        assert f"{tier} {len(rows):,} " in text_of(browser, f"{section} .today")[0]
    assert (
        f"should reach {scores.score[: -(-len(scores) // 10)].sum() / scores.score.sum():.0%} of those"
        in page
    )

    (tested,) = demo.query("from landmark__splits where task = 'order_42d' and split = 'test'").itertuples()
    assert f"tested on snapshots taken from {tested.first_as_of.day} {tested.first_as_of:%b %Y} to" in page
    assert "were among the scored" in page and "Customer for" in page and "Higher values" in page

    lifts = [float(each[:-1]) for each in text_of(browser, "#advice .bar b")]
    widths = [each.size["width"] for each in browser.find_elements(By.CSS_SELECTOR, "#advice .track i")]
    assert max(widths) / min(widths) == pytest.approx(max(lifts) / min(lifts), rel=0.1) and max(
        lifts
    ) > 4 * min(lifts)


@pytest.mark.parametrize(
    ("goal", "lower", "upper", "heading"),
    [
        ("raise", -0.01, 0.11, "No clear effect"),
        ("raise", 0.01, 0.09, "It worked"),
        ("lower", 0.01, 0.09, "It backfired"),
    ],
)
def test_a_campaign_s_verdict(goal, lower, upper, heading):
    bands = [WHOLE | {"effect": 0.05, "effect_lower": lower, "effect_upper": upper}]
    _, found, reason = replace(CAMPAIGN, declared=Campaign(task="any", goal=goal), bands=bands).verdict
    assert found == heading and "+5.0 percentage points" in reason


@pytest.mark.parametrize(
    ("change", "alerts", "level", "words"),
    [
        ({}, [], "use", "50% of the top tenth went on to buy, against 15%"),
        ({}, [alert(task="another")], "use", "50% of the top tenth went on to buy, against 15%"),
        ({}, [alert()], "care", "1 open alert"),
        ({}, [alert() | {"kind": "hindsight"}], "care", "knowing the future"),
        ({}, [alert("error", "another")], "stop", "not published"),
        ({"metrics": metrics(roc_auc=0.51)}, [], "stop", "chance"),
        ({"metrics": metrics(roc_auc=0.8, ece=0.1)}, [], "care", "10 points"),
        ({"outcomes": [{"is_ranking_off": True, "roc_auc": 0.45}]}, [alert()], "stop", "published scores"),
        ({"metrics": metrics(roc_auc=0.56)}, [], "care", "only a little better"),
        ({}, [alert() | {"kind": "feature_drift"}], "use", "top tenth"),
        ({"inputs": [HOSTILE]}, [alert() | {"kind": "feature_drift"}], "care", "feature drift"),
        ({"metrics": [], "validated": metrics(roc_auc=0.8)}, [], "care", "no outcomes yet"),
        ({"metrics": [], "validated": metrics(roc_auc=0.51)}, [], "stop", "in validation"),
        ({"needs_new_holdout": True}, [], "care", "flatter"),
        ({"status": "quarantined"}, [], "care", "older"),
        ({"status": "quarantined", "predictor": None, "message": "It leaks."}, [], "stop", "It leaks."),
        ({"status": "needs_data", "predictor": None, "message": "Needs 50."}, [], "wait", "Needs 50."),
        ({"declared": SPEND, "metrics": metrics(r2=0.3)}, [], "use", "came to 0.50"),
        (
            {"metrics": metrics(roc_auc=0.8) + rule(roc_auc_lead=-0.05)},
            [],
            "care",
            "the last period's outcome",
        ),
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
            "came to",
        ),
        ({"declared": SPEND, "metrics": metrics(r2=0.3, bias=0.99)}, [], "care", "99% too high"),
        ({"declared": SPEND, "metrics": metrics(r2=0.3, bias=-0.14)}, [], "use", "came to"),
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
        (0.1, "use", "40% took the first"),
        (0.01, "care", "not clearly better"),
        (-0.1, "care", "test: popularity"),
    ],
)
def test_lists_must_clearly_beat_popularity(lead, level, words):
    declared = Task.declared("next", {"label": {"event": "purchase", "per": "item_id", "horizon_days": 28}})
    popularity = [row | {"model": "popularity"} for row in rule(map_at_10_lead=lead, precision_at_1=0.2)]
    advice = advise(
        replace(TASK, declared=declared, metrics=metrics(roc_auc=0.8, precision_at_1=0.4) + popularity), []
    )
    assert advice.level == level and words in advice.reason
