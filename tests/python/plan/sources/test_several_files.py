"""A path that stands for several files: headers that change, a file unlike the rest, and rows that files repeat."""

import pandas as pd
import pytest
from plan.sources.opening import folder_source, month, notes, resaved
from plan.sources.planning import cells, plan

from landmark.errors import Refusal

JULY, AUGUST, OCTOBER = month(7), month(8), month(10)
TOTALS = AUGUST.rename(columns={"Amount": "Total"})
BLANK = AUGUST.assign(**{"Customer ID": AUGUST["Customer ID"].where(AUGUST.index % 10 == 0)})
DAILY = OCTOBER.assign(Date=OCTOBER.Date.dt.date)
BUSY_DAY = OCTOBER.assign(Date=pd.date_range("2026-10-01", periods=61, freq="10min"))


def read(engine, declared):
    return cells(engine, plan(engine, "events", declared).sources[0])


@pytest.mark.parametrize("extensions", [("csv", "csv"), ("parquet", "parquet"), ("csv", "parquet")])
def test_a_column_is_found_in_each_file_by_its_own_spelling(engine, tmp_path, extensions):
    renamed = AUGUST.rename(columns={"Customer ID": "customer_id"}).astype({"customer_id": float})
    files = {f"07.{extensions[0]}": JULY, f"08.{extensions[1]}": renamed, "09.csv": "Date,customer_id\n"}
    (tmp_path / "~$07.xlsx").touch()
    source = folder_source(tmp_path, files)
    rows = read(engine, source)
    assert [float(each) for each in rows["customer_id"]] == [float(each) for each in JULY["Customer ID"]] * 2
    assert sum(map(float, rows["value"])) == 2 * JULY.Amount.sum()
    assert not notes(engine, source)


@pytest.mark.parametrize("extension", ["csv", "parquet"])
def test_a_file_that_lacks_a_column_is_named_with_remedies_that_work(engine, tmp_path, extension):
    files = {f"07.{extension}": JULY, f"08.{extension}": TOTALS}
    with pytest.raises(Refusal, match=f"08.{extension}' has no column 'Amount', which '.*07") as caught:
        read(engine, folder_source(tmp_path, files))
    assert '{value: {sql: "coalesce(amount, total)"}}, numbers: [amount, total]' in str(caught.value)
    assert "{value: null}" in str(caught.value)
    either = {"value": {"sql": "coalesce(amount, total)"}}
    assert read(engine, folder_source(tmp_path, {}, columns=either, numbers=["amount", "total"]))
    assert read(engine, folder_source(tmp_path, {}, columns={"value": None}))


@pytest.mark.parametrize(
    "mapping",
    [{"where": "status <> 'total'"}, {"event_type": {"purchase": "\"Status\" = 'paid'"}}],
)
def test_a_column_that_sql_names_must_be_in_each_file(engine, tmp_path, mapping):
    files = {"07.csv": JULY.assign(Status="paid", Total=1), "08.csv": AUGUST}
    with pytest.raises(Refusal, match=r"08\.csv' has no column 'Status'"):
        read(engine, folder_source(tmp_path, files, **mapping))
    assert read(engine, folder_source(tmp_path, {"08.csv": AUGUST.assign(status="paid")}, **mapping))


def test_json_may_leave_out_a_key_that_no_row_has(engine, tmp_path):
    frames = {"07.jsonl": JULY.assign(campaign_id="a"), "08.jsonl": AUGUST}
    files = {
        name: each.to_json(orient="records", lines=True, date_format="iso") for name, each in frames.items()
    }
    assert read(engine, folder_source(tmp_path, files))["campaign_id"] == ["a"] * 61 + [None] * 61


@pytest.mark.parametrize(
    ("rows", "finding"),
    [
        (BLANK, "'Customer ID' is blank in 89% of 61 rows, against 0% elsewhere"),
        (BLANK.assign(Date="2026-08-01"), "'Customer ID' is blank in 89%"),
        (AUGUST.assign(Amount=None), "'Amount' is blank in 100%"),
        (AUGUST.assign(Amount=AUGUST.Amount * 100), "'Amount' is typically 3,4.* as if in another unit"),
    ],
)
def test_a_file_that_is_unlike_the_rest_is_named(engine, tmp_path, rows, finding):
    source = folder_source(tmp_path, {"07.csv": JULY, "08.csv": rows, "10.csv": OCTOBER})
    with pytest.raises(Refusal, match=f"08.csv' is unlike the other files: {finding}"):
        read(engine, source)
    assert read(engine, source | {"from": str(tmp_path / "08.csv")})


@pytest.mark.parametrize(
    ("rows", "mapping"),
    [
        (BLANK[1:4], {}),
        (pd.concat([AUGUST, *[BLANK[1:2]] * 300]), {}),
        (BLANK.assign(visitor_id="v"), {}),
        (BLANK.assign(kind="view"), {"event_type": {"view": "kind = 'view'", "purchase": "true"}}),
        (BLANK.assign(kind="view"), {"where": "kind = 'sale'"}),
        (AUGUST.assign(Amount=AUGUST.Amount * 5), {}),
    ],
    ids=["few rows", "a guest's long order", "visitors", "another type", "filtered out", "a good month"],
)
def test_a_file_may_differ_for_good_reason(engine, tmp_path, rows, mapping):
    usual = JULY.assign(kind="sale", visitor_id=None)
    files = {
        "07.csv": usual,
        "08.csv": rows.assign(**{name: usual[name][0] for name in usual if name not in rows}),
    }
    assert read(engine, folder_source(tmp_path, files, **mapping))


# The files, which hold 61 rows between them, and how many repeats they have.
REPEATS = {
    "second download": ([OCTOBER, OCTOBER], 61),
    "three downloads": ([OCTOBER] * 3, 122),
    "saved again": ([OCTOBER, resaved(OCTOBER)], 61),
    "earlier export": ([OCTOBER[:20].assign(status="open"), OCTOBER.assign(status="sent")], 20),
    "earlier export with one twin": ([OCTOBER[1:20], OCTOBER], 19),
    "rolling exports": ([OCTOBER[:31], OCTOBER[21:51], OCTOBER[27:]], 34),
    "one day in both": ([DAILY[:31], DAILY[29:]], 2),
    "an hour in both": ([BUSY_DAY[:36], BUSY_DAY[30:]], 6),
}


@pytest.mark.parametrize("name", REPEATS)
def test_rows_that_files_repeat_count_once_and_are_reported(engine, tmp_path, name):
    exports, repeat_count = REPEATS[name]
    files = dict(zip(["10.csv", "10 (1).csv", "10 (2).csv"], exports, strict=False))
    source = folder_source(tmp_path, files | {"08.csv": AUGUST}, time_format="day_first")
    rows = read(engine, source)
    assert sorted(map(float, rows["value"])) == sorted([*OCTOBER.Amount, *AUGUST.Amount])
    assert {len(each) for each in rows["customer_id"]} == {3}
    note = notes(engine, source)
    assert "10 (1).csv'" in note and "08.csv" not in note
    assert note.endswith(f"leaves out {repeat_count} repeated rows.")


@pytest.mark.parametrize(
    "exports",
    [
        [OCTOBER[::2], OCTOBER[1::2]],
        [DAILY, pd.concat([DAILY[:5], DAILY[5:].assign(Amount=99.0)])],
        [DAILY.assign(**{"Customer ID": None})] * 2,
        [DAILY.assign(order_id="a"), DAILY.assign(order_id="b")],
    ],
    ids=["twins in two shards", "two shops", "anonymous sales", "other orders"],
)
def test_equal_rows_of_different_files_stay(engine, tmp_path, exports):
    source = folder_source(tmp_path, dict(zip(["a.csv", "b.csv"], exports, strict=True)))
    assert len(read(engine, source)["value"]) == sum(map(len, exports))
    assert not notes(engine, source)


def test_rows_that_changed_between_exports_are_reported_and_many_stop_the_build(engine, tmp_path):
    def source(changed):
        later = OCTOBER.assign(Amount=OCTOBER.Amount.where(OCTOBER.index < 61 - changed, 1.0))
        return folder_source(tmp_path, {"a.csv": OCTOBER, "b.csv": later})

    assert "3 rows differ between them and count in both forms" in notes(engine, source(3))
    with pytest.raises(Refusal, match=r"a\.csv' and '.*b\.csv' have 67% of their rows in common"):
        read(engine, source(20))


def test_a_time_that_sql_computes_is_compared_too(engine, tmp_path):
    split = OCTOBER.assign(Date=OCTOBER.Date.dt.date, Clock=OCTOBER.Date.dt.time)
    columns = {"event_time": {"sql": "date || ' ' || clock"}}
    source = folder_source(tmp_path, {"a.csv": split[:35], "b.csv": split[29:]}, columns=columns)
    assert len(read(engine, source)["value"]) == 61


def test_a_copy_that_has_lost_its_times_is_known_by_its_orders_and_the_timed_rows_stay(engine, tmp_path):
    timed = OCTOBER.assign(order_id=range(1, len(OCTOBER) + 1), Date=OCTOBER.Date + pd.Timedelta(minutes=7))
    source = folder_source(tmp_path, {"2026-10.csv": timed, "10.csv": timed.assign(Date=timed.Date.dt.date)})
    assert sorted(read(engine, source)["event_time"]) == sorted(timed.Date.astype(str))
