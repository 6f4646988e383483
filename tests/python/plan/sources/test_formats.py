"""Workbooks, JSON Lines, Parquet folders and text in other encodings, and the copies that some of them need."""

import gzip
from datetime import UTC, date, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs.test_file_forms import CLEAN, FORMS, HEADER, NESTED, Saved, csv, json_lines, save, sheet, workbook
from plan.sources.opening import PARQUET_TIMES, notes, save_time, seconds_of, spark_output
from plan.sources.planning import cells, plan, plan_file

from landmark.engines.duckdb.files import DuckDBFiles
from landmark.engines.files import QueryError
from landmark.errors import Refusal

DAY = datetime(2024, 3, 4)


def orders(*rows):
    return workbook(Orders=[["customer_id", "event_time", "value"], *rows]), {"event_type": "purchase"}


@pytest.mark.parametrize(
    ("encoding", "declared", "text"),
    [
        ("cp1252", None, "“Zoë” 5 €"),
        ("cp1252", "latin-1", "“Zoë” 5 €"),
        ("cp1251", "windows-1251", "Книги"),
        ("shift_jis", "shift_jis", "東京"),
        ("utf-16-le", None, "東京"),
        ("utf-8", "windows-1252", "Zoë"),
    ],
)
def test_text_is_decoded_and_only_a_guess_is_noted(engine, tmp_path, encoding, declared, text):
    mapping = {"csv": {"encoding": declared}} if declared else {}
    source = save(tmp_path, "orders", (csv(category=text).encode(encoding), mapping))
    assert cells(engine, plan(engine, "events", source).sources[0])["category"] == [text] * 3
    assert ("is read as Windows-1252" in notes(engine, source)) == (encoding == "cp1252" and not declared)


def test_one_accent_far_down_is_read(engine, tmp_path):
    content = csv(category="a") + "1,purchase,2024-03-11,a,1\n" * 9000 + "Zoë,purchase,2024-03-11,a,1\n"
    source = plan_file(engine, tmp_path, Saved("csv.gz", gzip.compress(content.encode("cp1252"))))
    assert cells(engine, source)["customer_id"][-1] == "Zoë"


def test_a_copy_is_fresh_and_stays_off_the_disk(tmp_path):
    database = tmp_path / "home" / "landmark.duckdb"
    database.parent.mkdir()
    with duckdb.connect(database) as session:
        for customer in ["Zoë", "Chloé"]:
            source = plan_file(DuckDBFiles(session), tmp_path, csv(customer_id=customer).encode("cp1252"))
            assert cells(DuckDBFiles(session.cursor()), source)["customer_id"] == [customer] * 3
    assert "Chlo" not in repr(source)
    assert not any(b"Chlo" in path.read_bytes() for path in database.parent.iterdir())
    with duckdb.connect(database) as later, pytest.raises(QueryError, match="Select that model too"):
        cells(DuckDBFiles(later), source)


def test_only_a_file_that_needs_converting_can_be_too_large(engine, tmp_path, monkeypatch):
    monkeypatch.setattr("landmark.engines.duckdb.files.MAX_BYTES", 10)
    plan_file(engine, tmp_path, csv())
    with pytest.raises(Refusal, match=r"is not UTF-8.*too large to convert"):
        plan_file(engine, tmp_path, FORMS["unicode text"])


def test_a_workbook_keeps_dates_and_ids_among_text(engine, tmp_path):
    form = orders(
        [12345, date(2024, 3, 14), 1.5], ["007", "2024-03-15", "n/a"], [], [1234567890123456, DAY, None]
    )
    assert cells(engine, plan_file(engine, tmp_path, form)) == {
        "customer_id": ["12345", "007", "1.23456789012346E+15"],
        "event_time": ["2024-03-14", "2024-03-15", "2024-03-04"],
        "value": ["1.5", "n/a", None],
    }


def test_a_decimal_comma_does_not_touch_number_cells(engine, tmp_path):
    content, mapping = orders([1, DAY, 1.234], [2, DAY, "2,5"])
    source = plan_file(engine, tmp_path, (content, mapping | {"decimal_separator": ","}))
    assert cells(engine, source)["value"] == ["1,234", "2,5"]


def test_dates_that_a_spreadsheet_has_swapped_are_refused(engine, tmp_path):
    with pytest.raises(Refusal, match=r"'event_time' of the sheet 'Orders'.*'25/03/2024'.*swapped"):
        plan_file(engine, tmp_path, orders([1, DAY, 1], [2, "25/03/2024", 1]))
    plan_file(engine, tmp_path, orders([1, datetime(2024, 3, 24), 1], [2, "25/03/2024", 1]))


def test_merged_cells_are_refused_among_the_data_only(engine, tmp_path):
    rows = [["Orders"], [], *sheet()]
    plan_file(engine, tmp_path, workbook(merged="A1:E2", Orders=rows))
    with pytest.raises(Refusal, match=r"'customer_id' .* merged cells, first in rows 4 to 5"):
        plan_file(engine, tmp_path, workbook(merged="A4:A5", Orders=rows))


def test_several_sheets_need_a_choice(engine, tmp_path):
    book = workbook(["Old"], Cover=[["Sales"]], March=sheet(CLEAN[:2]), April=sheet(CLEAN[2:]), Old=sheet())
    with pytest.raises(Refusal, match=r'several sheets with the columns: March, April\..*sheet: "\*"'):
        plan_file(engine, tmp_path, book)
    with pytest.raises(Refusal, match=r"no sheet 'May'.*March, April"):
        plan_file(engine, tmp_path, (book, {"sheet": "May"}))
    for name, values in {"april": [0.25], "*": [1234.5, 20, 0.25], "Old": [1234.5, 20, 0.25]}.items():
        assert cells(engine, plan_file(engine, tmp_path, (book, {"sheet": name})))["value"] == values


def test_a_sheet_that_is_passed_over_is_noted_if_it_looks_alike(engine, tmp_path):
    book = workbook(March=sheet(), April=sheet(CLEAN.rename(columns={"event_time": "Date"})))
    assert "only the sheet 'March' is read, and not April" in notes(engine, save(tmp_path, "a", book))
    assert not notes(engine, save(tmp_path, "a", (book, {"sheet": "March"})))
    assert not notes(engine, save(tmp_path, "a", FORMS["workbook"]))


def test_nested_json_values_are_columns(engine, tmp_path):
    late = (
        b'\n{"customer_id": 12345678901234567890123, "order": null, "a/b": {"c": {"d": true}}}\n{"order": {}}'
    )
    content = Saved("ndjson.gz", gzip.compress(json_lines(NESTED) + late))
    source = plan_file(engine, tmp_path, (content, {"where": "order_total is not null"}))
    rows = engine.query(f"from {source.reader}")
    assert (rows[0]["order.total"], rows[0]["order.lines"]) == ("1234.5", "[1]")
    assert (rows[3]["customer_id"], rows[3]["a/b.c.d"]) == ("12345678901234567890123", "true")


@pytest.mark.parametrize("content", [b'{"a": 1}\n{"a": \n', b'[{"a": 1}]', b'[\n{"a": 1}\n]', b""])
def test_other_json_is_refused(engine, tmp_path, content):
    with pytest.raises(Refusal, match=r"orders\.json' cannot be read.*one JSON object in each line"):
        plan_file(engine, tmp_path, Saved("json", content))


@pytest.mark.parametrize(
    ("path", "count"), [("orders.parquet", 3), ("orders.parquet/", 3), ("*.parquet", 3), ("*/month=3/*", 2)]
)
def test_a_folder_of_parquet_is_one_table(engine, tmp_path, path, count):
    spark_output(tmp_path / "orders.parquet")
    (source,) = plan(engine, "events", f"{tmp_path}/{path}").sources
    assert [column.name for column in source.found] == [*HEADER, "month"]
    assert len(cells(engine, source)["value"]) == count


def test_a_relative_path_may_match_files_and_folders(engine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spark_output(tmp_path / "old.parquet")
    save(tmp_path, "new", CLEAN.assign(customer_id="B"))
    assert len(cells(engine, plan(engine, "events", "*.parquet").sources[0])["value"]) == 6


def test_a_delta_table_is_refused(engine, tmp_path):
    spark_output(tmp_path / "orders", is_delta=True)
    with pytest.raises(Refusal, match="is a Delta table"):
        plan(engine, "events", str(tmp_path / "orders"))


@pytest.mark.parametrize("name", PARQUET_TIMES)
def test_each_parquet_time_keeps_its_meaning(engine, tmp_path, name):
    assert seconds_of(engine, save_time(tmp_path, name)) == PARQUET_TIMES[name][1:]


def test_files_with_and_without_zones_keep_their_instants(engine, tmp_path):
    for name, zone in {"a": UTC, "b": None}.items():
        row = {"customer_id": [name], "event_type": ["view"], "event_time": [DAY.replace(tzinfo=zone)]}
        pq.write_table(pa.table(row), tmp_path / f"{name}.parquet")
    zoned, local = cells(engine, plan(engine, "events", f"{tmp_path}/*.parquet").sources[0])["event_time"]
    assert (datetime.fromisoformat(zoned), datetime.fromisoformat(local)) == (DAY.replace(tzinfo=UTC), DAY)


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["25/03/21"] * 3, r"'25/03/21', which could put the day, the month or the year first"),
        (
            ["25/03/2021", "26/03/2021", "03/27/2021"],
            r"mixes two orders.*first in 2 of.*month in 1 of.*day_first",
        ),
    ],
)
def test_dates_with_no_one_order_are_refused(engine, tmp_path, dates, message):
    with pytest.raises(Refusal, match=message):
        plan_file(engine, tmp_path, csv(event_time=dates))


def test_a_short_year_shows_that_the_month_is_first(engine, tmp_path):
    assert plan_file(engine, tmp_path, csv(event_time="3/25/21 9:30")).time_format == "month_first"


def test_two_headers_of_one_name_can_be_told_apart_as_the_message_says(engine, tmp_path):
    content = "customer_id,event_type,event_time,Amount,Amount\nA,purchase,2024-03-11,1,2\n"
    with pytest.raises(Refusal, match=r"column 4 \('Amount'\) and column 5 .* 'Amount_' or 'Amount__'"):
        plan_file(engine, tmp_path, (content, {"columns": {"value": "amount"}}))
    chosen = plan_file(engine, tmp_path, (content, {"columns": {"value": "Amount__"}}))
    assert cells(engine, chosen)["value"] == ["2"]
