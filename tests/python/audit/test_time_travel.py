"""Time travel is quiet on healthy builds of untidy data, and fails on faults in Landmark's own models."""

import re
import shutil

import pandas as pd
import pytest
from audit.untidy import TASKS, stock
from harness import Warehouse, host_project

# The newest monthly snapshot is more than a week older than the newest weekly one.
NOW = "2024-04-16 06:00:00"
LABELS_DIFFER = r"landmark__label_versions differs in .+ for customer \w+ at 2024"
FEATURES = {
    "spend": {"event": "purchase", "agg": "sum", "days": [7]},
    "pings": {"event": "ping", "agg": "count", "days": [7], "family": "usage"},
}

# The file, the right SQL and the wrong SQL. All are in one copy of the package, where PLANTED switches one on.
LABEL_FAULTS = {
    "counts an outcome before it arrived": (
        "label_versions",
        "greatest(outcomes.known_from, windows.matured_at)",
        "windows.matured_at",
    ),
    "matures early": (
        "label_windows",
        "then greatest(reached.reached_at, withheld.closed_at)",
        "then windows.label_end",
    ),
    "credits a visitor before the link": (
        "outcome_events",
        "greatest(selected.known_from, links.known_from)",
        "selected.known_from",
    ),
    "knows an episode's end at once": (
        "departures",
        "greatest(stated.known_from, stated.ended_at)",
        "stated.ended_at",
    ),
    "knows of a renewal before it arrived": (
        "departures",
        "greatest(ends.known_from, starts.known_from, kin.known_from)",
        "ends.known_from",
    ),
    "knows that an end will be withdrawn": (
        "ends",
        "else superseded_at",
        "else if(superseded_at < '9000-01-01', end_available_at, superseded_at)",
    ),
    "dates an order by a line that is still to come": (
        "split_orders",
        "and parts.known_from >= earlier.known_from",
        "",
    ),
    "knows that an event will be withdrawn": (
        "event_versions",
        "min(retractions.available_at)",
        "unsettled.available_at",
    ),
    "merges accounts before the link": (
        "links",
        "greatest(walks.known_from, steps.known_from)",
        "walks.known_from",
    ),
}


def when(fault, wrong, right):
    return f"{{% if env_var('PLANTED', '') == {fault!r} %}}{wrong}{{% else %}}{right}{{% endif %}}"


def edit(package, model, old, new):
    (path,) = package.glob(f"models/*/landmark__{model}.sql")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("travel")
    package = host_project(folder / "project") / "dbt_packages/landmark"
    for fault, (model, right, wrong) in LABEL_FAULTS.items():
        edit(package, model, right, when(fault, wrong, right))
    (package / "models/features/landmark__unlisted.sql").write_text(
        "select * replace ("
        + when("unlisted", "event_time", "known_from")
        + " as known_from) from {{ ref('landmark__events') }}"
    )
    edit(package, "facts", "ref('landmark__events')", "ref('landmark__unlisted')")
    warehouse = Warehouse(
        folder / "home",
        folder / "project",
        tasks=TASKS,
        features=FEATURES,
        default_features=False,
        now=NOW,
        audit_cutoffs=1,
    )
    return stock(warehouse, seed=0).build("landmark__checks", audit_cutoffs=4, audit_customers=2)


def copy_of(shop, folder, project=None):
    return Warehouse(shutil.copytree(shop.home, folder / "home"), project or shop.project, **shop.settings)


def failures(warehouse, *rebuilt):
    """What failed, by check, once the `rebuilt` models and the audit have run again."""
    models = [f"landmark__{name}" for name in (*rebuilt, "time_travel", "checks")]
    outcome = warehouse.dbt("run", "--select", *models)
    assert outcome.success, outcome.log
    return warehouse.query("from landmark__checks where not is_passed").set_index("check_name")


def test_a_healthy_build_passes_at_every_kind_of_cutoff(shop):
    findings = shop.query("from landmark__time_travel")
    assert findings.is_passed.all(), findings.query("not is_passed").detail.tolist()
    assert findings.cutoff_at.nunique() == 4
    newest = findings[findings.cutoff_at == findings.cutoff_at.max()]
    assert set(newest[newest.row_count > 0].model) == {
        f"landmark__{name}" for name in ("spine", "features", "episode_features", "label_versions")
    }
    verdicts = shop.query("select check_name from landmark__checks where is_passed")
    assert {"time_travel", "label_time_travel"} <= set(verdicts.check_name)


def test_the_data_has_what_makes_labels_hard(shop):
    labels = shop.query("from landmark__label_versions")
    assert set(labels.task) == set(TASKS)
    assert labels.customer_id.str.startswith("v").any()
    assert labels.label_version.max() > 1
    assert shop.query("from landmark__silences where feed = 'ping'").closed_at.nunique() == 2
    assert len(shop.query("from landmark__contacts")) > 10


@pytest.mark.parametrize(
    "fault", [pytest.param(name, marks=[pytest.mark.nights] * (n > 1)) for n, name in enumerate(LABEL_FAULTS)]
)
def test_a_label_that_knows_too_much_stops_the_build(shop, tmp_path, monkeypatch, fault):
    monkeypatch.setenv("PLANTED", fault)
    copy = copy_of(shop, tmp_path)
    model = LABEL_FAULTS[fault][0]
    failures(copy, f"{model}+,+landmark__label_versions")
    failed = copy.query("from landmark__time_travel where not is_passed")
    assert any(re.match(LABELS_DIFFER, detail) for detail in failed.detail)
    assert copy.query("from landmark__checks where not is_passed").is_fatal.all()


@pytest.mark.parametrize("fault", ["counts an outcome before it arrived", "matures early"])
def test_a_label_fault_shows_though_nothing_is_late_and_no_window_ends_on_a_snapshot(
    shop, tmp_path, monkeypatch, fault
):
    monkeypatch.setenv("PLANTED", fault)
    times = pd.date_range("2024-01-01 03:00", NOW, freq="17h")
    punctual = Warehouse(
        tmp_path,
        shop.project,
        tasks={"monthly": TASKS["monthly"]},
        default_features=False,
        features={"spend": FEATURES["spend"]},
        now=NOW,
    )
    punctual.write("events", {"customer_id": "c", "event_type": "purchase", "event_time": times, "value": 1})
    failed = punctual.build("landmark__time_travel").query("from landmark__time_travel where not is_passed")
    assert set(failed.model) == {"landmark__label_versions"}


def test_a_model_that_nobody_listed_travels(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "unlisted")
    failed = failures(copy_of(shop, tmp_path), "unlisted", "features")
    assert failed.is_fatal["time_travel"]
    assert "landmark__features differs in" in failed.detail["time_travel"]


def test_an_ancestor_that_cannot_travel_fails_the_check(shop, tmp_path):
    project = shutil.copytree(shop.project, tmp_path / "project")
    package = project / "dbt_packages/landmark"
    (package / "seeds/landmark__rates.csv").write_text("rate\n1\n")
    (package / "models/crm.yml").write_text("sources: [{name: crm, tables: [{name: accounts}]}]")
    (package / "models/landmark__guess.py").write_text(
        "def model(dbt, session):\n    return dbt.ref('landmark__events')\n"
    )
    (package / "models/landmark__peek.sql").write_text(
        "from {{ ref('landmark__events') }}, {{ landmark.state('assignment_log') }}"
    )
    parents = ["ref('landmark__rates')", "source('crm', 'accounts')", "ref('landmark__guess')"]
    parents += ["ref('landmark__feed_days')", "ref('landmark__peek')"]
    edit(package, "unlisted", "select", "".join(f"-- {{{{ {parent} }}}}\n" for parent in parents) + "select")

    failed = failures(copy_of(shop, tmp_path, project))

    assert failed.is_fatal["time_travel"]
    detail = failed.detail["time_travel"]
    for table in ("landmark__rates", "accounts", "landmark__guess", "landmark__feed_days"):
        assert f"landmark__unlisted reads {table}" in detail
    assert "landmark__peek reads landmark__assignment_log" in detail
    assert "exempt it for that reader, with a reason, in macros/audit/rebuild.sql" in detail


def test_events_at_one_instant_do_not_bridge_an_earlier_lapse(shop, tmp_path):
    events = [
        {"customer_id": n, "event_type": kind, "event_time": pd.Timestamp(day)}
        for n in range(300)
        for day in ("2024-01-02", "2024-02-06", "2024-03-12")
        for kind in ("purchase", "view", "return")
    ]
    task = {
        "every": "event",
        "population": {"event": "purchase", "has": ["purchase", "view", "return"], "within_days": 7},
    }
    tied = Warehouse(tmp_path, shop.project, tasks={"tied": TASKS["returns"] | task}, now=NOW)
    spans = tied.write("events", events).build("landmark__memberships").query("from landmark__memberships")
    assert set((spans.met_until - spans.met_from).dt.days) == {7}
