"""Time travel covers an episode's activity and standing, though it samples customers and a standing reads others."""

import shutil

import numpy as np
import pandas as pd
import pytest
from audit.test_time_travel import edit, failures, when
from harness import Warehouse, host_project

# The right SQL, the wrong SQL, and a column that must be named.
FAULTS = {
    "counts an event before it arrived": (
        "{{ landmark.enters_us('events.event_time', 'events.known_from') }}",
        "{{ event_us }}",
        "episode_events",
    ),
    "knows that an event will be corrected": (
        "where own_events.enters_us < own_events.leaves_us",
        "where own_events.leaves_us > 1e17",
        "episode_active_days",
    ),
    "ranks among later snapshots too": (
        "{{ landmark.standing(formula, peers, 'peer_count') }}",
        "{{ landmark.standing(formula, 'task, peer_group', 'peer_count') }}",
        "episode_standing_",
    ),
    "reads the next snapshot": (
        "totals.{{ total.name }},",
        "lead(totals.{{ total.name }}) over (partition by totals.entity_id order by as_of) as {{ total.name }},",
        "episode_events",
    ),
    "ranks those who will leave apart": (
        "as peer_field,",
        "|| cast(episodes.ended_at is null as string) as peer_field,",
        "episode_standing_of_quiz",
    ),
}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """Two customers are drawn for the audit: far too few to give each other a standing."""
    folder, random = tmp_path_factory.mktemp("peers"), np.random.default_rng(0)
    package = host_project(folder / "project") / "dbt_packages/landmark"
    for fault, (right, wrong, _) in FAULTS.items():
        edit(package, "episode_activity", right, when(fault, wrong, right))

    def days(numbers):
        return pd.to_timedelta(numbers, unit="D").round("s")

    start = pd.Timestamp("2024-01-01")
    episodes = pd.DataFrame({"customer_id": [f"c{n}" for n in range(240)], "episode_id": range(240)})
    episodes["started_at"] = start + days(random.uniform(0, 58, 240))
    episodes["available_at"] = episodes.started_at + days(random.choice([0, 0, 9], 240))
    episodes["ended_at"] = episodes.started_at + days(random.uniform(10, 300, 240))
    episodes["end_available_at"] = episodes.ended_at + days(random.choice([0, 9], 240))
    episodes["plan"] = random.choice(["gold", "tin", "lead"], 240, p=[0.5, 0.45, 0.05])
    events = pd.DataFrame({"customer_id": random.choice(episodes.customer_id, 3000), "event_id": range(3000)})
    events["event_type"] = random.choice(["view", "quiz"], 3000)
    events["event_time"] = start + days(random.uniform(0, 100, 3000))
    events["available_at"] = events.event_time + days(random.choice([0, 0, 0, 9], 3000))

    churn = {"population": {"episode": "plan"}, "label": {"episode_ends": True, "horizon_days": 7}}
    warehouse = Warehouse(
        folder / "home",
        folder / "project",
        tasks={"churn": churn},
        now="2024-04-09",
        audit_customers=2,
        audit_cutoffs=1,
    )
    warehouse.write("events", events).write("episodes", episodes.assign(episode_type="plan"))
    warehouse.settings["episodes"] = {"from": warehouse.settings["episodes"], "fields": ["plan"]}
    return warehouse.build("landmark__checks", audit_cutoffs=3)


def test_a_healthy_build_passes(school):
    findings = school.query("from landmark__time_travel")
    assert findings.is_passed.all(), findings.query("not is_passed").detail.tolist()
    assert findings.query("model == 'landmark__episode_features'").row_count.max() > 100
    assert school.query("from landmark__violations").empty


@pytest.mark.parametrize("fault", FAULTS)
def test_a_leak_stops_the_build_and_is_named(school, tmp_path, monkeypatch, fault):
    monkeypatch.setenv("PLANTED", fault)
    copy = Warehouse(shutil.copytree(school.home, tmp_path / "home"), school.project, **school.settings)
    failed = failures(copy)
    assert failed.is_fatal["time_travel"]
    assert "landmark__episode_features differs in" in failed.detail["time_travel"]
    assert FAULTS[fault][2] in failed.detail["time_travel"]
