"""What the check says about how it read the inputs, and which of it reaches a build's alerts."""

import pandas as pd
import pytest
from inputs.reading import orders, read, source

PLANS = """customer_id,episode_id,episode_type,started_at,ended_at,Plan Name,renews
1,s1,plan,2024-01-01,0000-00-00 00:00:00,pro,25/03/2024
2,s2,plan,2024-01-01,,basic,01/04/2024
"""
EVENTS = """event_id,customer_id,event_type,event_time,available_at,deleted
1,Ann@Shop.org,purchase,2024-03-01,,false
2,B,purchase,2024-03-02 10:00:02,2024-03-02 10:00:01,false
2,B,purchase,2024-03-02 10:00:02,2024-03-03 10:00:00,true
3,B,purchase,2024-03-02 11:00:00,,
"""


def test_each_reading_is_named_with_its_yaml(tmp_path):
    versions = {"customer_id": ["B"], "plan": "pro", "dbt_valid_from": pd.Timestamp("2024-01-01 10:00")}
    shown = read(
        events=source(tmp_path, EVENTS, where="not deleted"),
        episodes=source(tmp_path, PLANS.replace("01-01", "01-01 09:00"), "plans"),
        attributes=source(tmp_path, versions, "versions"),
        tasks={"t": {"every": "month", "label": {"event": "purchase", "horizon_days": 30}}},
    )
    assert shown.alarms == []
    for kind, line in {
        "unlisted_fields": 'fields: ["Plan Name", "renews"]',
        "date": "available_at: <column>",
        "skew": "event_time: <column>",
        "email": "lower case",
        "no_end": "ended_at: {sql:",
        "snapshot_clock": "timezone: <zone>",
        "undecided": 'where: "coalesce(',
        "retraction": "`where`",
        "untiled_months": "horizon_months: 1",
    }.items():
        assert line in shown.note(kind)


def test_a_listed_date_is_iso_text(tmp_path):
    zoned = pd.DataFrame({"customer_id": ["3"], "episode_id": "s3", "started_at": pd.Timestamp("2024-01-01")})
    zoned["renews"] = pd.Timestamp("2024-04-02 21:00", tz="Asia/Tokyo")
    episodes = [
        source(tmp_path, PLANS, "plans", fields="renews"),
        source(tmp_path, zoned, "zoned", fields="renews", episode_type="plan"),
    ]
    shown = read(events=source(tmp_path, orders()), episodes=episodes)
    assert shown.rows("renews", "episodes") == [("2024-03-25",), ("2024-04-01",), ("2024-04-02 12:00:00",)]


@pytest.mark.nights
def test_a_note_is_no_warning_and_a_warning_is_an_alert(warehouse):
    rows, episodes = orders(), source(warehouse.home, PLANS, "plans")
    settings = {"events": source(warehouse.home, rows), "episodes": episodes, "now": "2024-03-21"}
    outcome = warehouse.dbt("run", "--select", "+landmark__input_summary", "--warn-error", **settings)
    assert outcome.success, outcome.log
    assert "these columns are not used: Plan Name, renews" in outcome.log

    source(warehouse.home, pd.concat([rows, rows[:24], rows[-1:].assign(customer_id="guest")]))
    warehouse.build("landmark__alerts", **settings)
    assert len(warehouse.query("from landmark__input_events")) == len(rows)
    assert dict(
        warehouse.query("select reason, count(*) from landmark__excluded_rows group by 1").to_numpy()
    ) == {
        "loaded twice": 24,
        "placeholder customer_id": 1,
    }
    alerts = warehouse.query("from landmark__alerts")
    assert set(alerts.severity) == {"warning"}
    assert set(alerts.kind) & {"doubled_rows", "placeholder_id", "unlisted_fields"} == {
        "doubled_rows",
        "placeholder_id",
    }
