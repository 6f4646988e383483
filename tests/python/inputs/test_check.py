import pandas as pd

TASKS = {
    "weekly": {"population": {"has": "purchase"}, "label": {"event": "purchase", "horizon_days": 7}},
    "yearly": {"population": {"has": "purchase"}, "label": {"event": "purchase", "horizon_days": 365}},
    "complains": {"population": {"has": "purchase"}, "label": {"event": "complaint", "horizon_days": 7}},
}


def test_the_check_describes_the_input_and_stores_nothing(warehouse):
    days = pd.date_range("2024-01-01", periods=100)
    rows = pd.DataFrame({"Buyer": "A", "event_type": "purchase", "event_time": days, "note": "x"})
    rows["available_at"] = days + pd.Timedelta(hours=2)
    rows.loc[50, "Buyer"] = None
    rows.loc[51, "event_type"] = "complaint"
    rows["event_id"] = rows.index
    warehouse.write("events", pd.concat([rows, rows[:5].assign(available_at=days[40])]))
    events = {"from": warehouse.settings["events"], "columns": {"customer_id": "Buyer"}}

    outcome = warehouse.landmark("check", events=events, tasks=TASKS)

    assert outcome.success, outcome.log
    printed = " ".join(outcome.log.split())
    for expected in [
        "customer_id = Buyer",
        "not mapped: note",
        "purchase 103 1 2024-01-01 2024-04-09 2.0 h, 2.0 h",
        "left out 1 of 105 rows (1 no customer_id)",
        "weekly enough history: 99 days",
        "yearly short history",
        "complains too few outcomes: 1 ",
        "read as an archive",
    ]:
        assert expected in printed
    assert warehouse.query("select * from information_schema.tables").empty


def test_the_check_fails_where_a_build_would(warehouse):
    warehouse.write(
        "events", [{"customer_id": "A", "event_type": "view", "event_time": pd.Timestamp("2024-01-01")}]
    )
    outcome = warehouse.landmark("check")
    assert not outcome.success
    assert "names the event type 'purchase'" in outcome.log
