"""Files read on Spark: each gives the rows that it gives on DuckDB, or is refused by name."""

import pandas as pd
import pytest
from inputs.test_file_forms import CLEAN, FORMS, HEADER, csv, save, times
from spark_harness import SparkWarehouse

READABLE = {
    name: FORMS[name]
    for name in [
        "byte-order mark and crlf",
        "european thousands",
        "month first with pm",
        "stated pattern",
        "short years",
        "unicode text",
        "workbook",
        "json lines",
        "parquet with zoned nanoseconds",
        "local times",
        "parquet with instants",
    ]
} | {"stated offset": (times("%d/%m/%Y %H:%M +0000"), {"time_format": "%d/%m/%Y %H:%M %z"})}

REFUSED = {
    "shifted cells": (csv().replace("1234.5", "1,234.5"), "line 2 has more cells"),
    "open quote": (csv().replace("0.25", '"0.25'), "line 4 opens a quote"),
    "weekdays": ((times("%a %Y-%m-%d"), {"time_format": "%a %Y-%m-%d"}), "Spark cannot read %a"),
}


def check(home, events):
    """The input check reads as a build does, and leaves the other tests' tables alone."""
    return SparkWarehouse(home, events=events, now="2024-05-01").landmark("check")


@pytest.fixture(scope="module")
def rows_of(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms") / "Zoë's exports (2024)"
    folder.mkdir()
    sources = [save(folder, name, form) for name, form in READABLE.items()]
    for name, part in {"part 1": CLEAN[:1].assign(note="x"), "part 2": CLEAN[1:][HEADER[::-1]]}.items():
        save(folder, name, part.to_csv(index=False))
    outcome = check(home, [*sources, str(folder / "part *.csv")])
    assert outcome.success, outcome.log
    events = SparkWarehouse(home).query("select * from landmark_kept_events order by event_time")
    return lambda name: events[events.source_no == [*READABLE, "several files"].index(name) + 1]


@pytest.mark.parametrize("name", [*READABLE, "several files"])
def test_each_form_gives_the_clean_rows(rows_of, name):
    pd.testing.assert_frame_equal(
        rows_of(name)[HEADER].astype({"value": float}).reset_index(drop=True), CLEAN, check_dtype=False
    )


@pytest.mark.parametrize("name", REFUSED)
def test_what_spark_cannot_read_is_refused_by_name(home, tmp_path, name):
    form, message = REFUSED[name]
    outcome = check(home, save(tmp_path, name, form))
    assert not outcome.success
    assert message in outcome.log


def test_a_missing_file_is_named(home, tmp_path):
    assert "there is no such file" in check(home, str(tmp_path / "none.parquet")).log
