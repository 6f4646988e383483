import pandas as pd


def orders(*times, **columns):
    return pd.DataFrame(
        {"customer_id": "A", "event_type": "purchase", "event_time": pd.to_datetime(times), **columns}
    )


def clock(warehouse):
    return tuple(warehouse.query("select * from landmark__clock").iloc[0])


def test_an_archive_ends_at_the_midnight_after_its_newest_arrival(warehouse):
    """Rows from 2099 or a mistyped year do not move it, and a second build gives the same rows."""
    events = orders(*["2011-12-09 12:50"] * 200, "2099-01-01 00:00", "2021-12-09 00:00")
    events.loc[:1, "customer_id"] = None
    warehouse.write("events", events)
    builds = []
    for _ in range(2):
        outcome = warehouse.dbt("run", "--select", "+landmark__input_events")
        builds.append(warehouse.query("select * from landmark__input_events"))

    assert "read as an archive" in outcome.log
    assert "2 no customer_id" in outcome.log
    assert clock(warehouse) == (pd.Timestamp("2011-12-10"), True, True)
    assert len(builds[0]) == builds[0].customer_id.count() == 198
    assert builds[0].equals(builds[1])


def test_live_data_is_read_at_the_start_of_the_run(warehouse):
    start = pd.Timestamp.now("UTC").tz_localize(None)
    recent = start - pd.Timedelta(days=13)
    warehouse.write("events", orders(recent, available_at=recent)).build("landmark__clock")
    now_at, is_archive, is_availability_assumed = clock(warehouse)
    assert now_at >= start
    assert not is_archive
    assert not is_availability_assumed


def test_a_moment_before_all_data_is_a_valid_build_of_nothing(warehouse):
    warehouse.write("events", orders("2024-03-11")).build(
        "landmark__input_events", now="2024-01-01T09:00:00+09:00"
    )
    assert clock(warehouse)[:2] == (pd.Timestamp("2024-01-01"), False)
    assert warehouse.query("select * from landmark__input_events").empty
