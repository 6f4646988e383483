"""The same three orders, saved in many ways and read as the sources of one build."""

import gzip
import io
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest
from harness import Warehouse
from openpyxl import Workbook

HEADER = ["customer_id", "event_type", "event_time", "category", "value"]
TIMES = [datetime(2024, 3, 4, 9, 30), datetime(2024, 3, 25, 14, 5), datetime(2024, 4, 1)]
CLEAN = pd.DataFrame(
    {
        "customer_id": ["12345", "7", "12345"],
        "event_type": "purchase",
        "event_time": TIMES,
        "category": ["Crème brûlée", 'a "b"; c, d', "#1 '{{ x }}' <script> =1+1"],
        "value": [1234.5, 20.0, 0.25],
    }
)


def csv(sep=",", decimal=".", **columns):
    return CLEAN.assign(**columns).to_csv(index=False, sep=sep, decimal=decimal, lineterminator="\n")


def times(pattern):
    return csv(event_time=[time.strftime(pattern) for time in TIMES])


def epoch(per_second):
    return [int(time.replace(tzinfo=UTC).timestamp()) * per_second for time in TIMES]


def with_header(line):
    return line + "\n" + csv().split("\n", 1)[1]


@dataclass(frozen=True)
class Saved:
    """The content of a file that is neither CSV nor Parquet."""

    extension: str
    content: bytes


def workbook(hidden=(), merged=None, **sheets):
    """Each sheet is a list of rows."""
    book, saved = Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save(saved)
    return Saved("xlsx", saved.getvalue())


def sheet(frame=CLEAN):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def json_lines(frame):
    return frame.to_json(orient="records", lines=True, date_format="iso", force_ascii=False).encode()


NUMBERED = CLEAN.assign(customer_id=[12345, 7, 12345])
NESTED = NUMBERED.assign(order=[{"total": value, "lines": [1]} for value in CLEAN.value]).drop(
    columns="value"
)

# A form is the file's content, or the content and the mapping that it needs.
FORMS = {
    "clean": csv(),
    "semicolons and decimal commas": csv(";", ","),
    "tabs": csv("\t"),
    "pipes": csv("|"),
    "byte-order mark and crlf": "\ufeff" + csv().replace("\n", "\r\n"),
    "blank rows": "\n" + csv().replace("\n", "\n\n,,,,\n"),
    "title": "Orders, by customer\n\n" + csv(),
    "padded title": "Orders;;;;\nExported 2024-04-02;;;;\n" + csv(";"),
    "sep line": "sep=;\n" + csv(";"),
    "header in any case": with_header(" Customer ID ,EventType,EVENT_TIME,Category,Value"),
    "quoted header": with_header('"customer_id","event_type","event_time","category","value","a, b"'),
    "no header": (with_header("").lstrip(), {"csv": {"names": HEADER}}),
    "stated layout": ("customer_id~value\n" + csv("~"), {"csv": {"skip": 1, "delim": "~"}}),
    "ignored column": (csv(available_at="never"), {"columns": {"available_at": None}}),
    "padded types": csv(event_type=[" Purchase", "PURCHASE ", "purchase"]),
    "ids saved as floats": csv(customer_id=["12345.0", " 7.00", "12345"]),
    "thousands and currency": csv(value=["$1,234.50", "$20", "0.25"]),
    "european thousands": csv(";", value=["1.234,50 €", "20", "0,25"]),
    "spaced thousands": csv(";", value=["1\u202f234,5", "20,000", "0,25"]),
    "stated decimal comma": (csv(";", value=["1234,5", "20,000", ",25"]), {"decimal_separator": ","}),
    "offsets": csv(event_time=["2024-03-04T18:30:00+09:00", "2024-03-25 09:05-0500", "2024-04-01T00:00:00Z"]),
    "mixed precision": csv(event_time=["2024-03-04T09:30", "2024-03-25 14:05:00.000000000", "2024-04-01"]),
    "some offsets": csv(event_time=["2024-03-04 09:30:00 UTC", "2024-03-25 15:05:00 +01:00", "20240401"]),
    "day first": times("%d/%m/%Y %H:%M"),
    "short years": (times("%d/%m/%y %H:%M"), {"time_format": "day_first"}),
    "short years, month first": times("%m/%d/%y %I:%M %p"),
    "short years, named months": times("%d-%b-%y %H:%M"),
    "dotted": times("%d.%m.%Y %H:%M:%S"),
    "month first with pm": times("%m/%d/%Y %I:%M %p"),
    "iso with pm": times("%Y-%m-%d %I:%M:%S %p"),
    "month names": times("%b %d, %Y %H:%M"),
    "compact": times("%Y%m%d%H%M%S"),
    "stated pattern": (times("%d-%m-%y %Hh%M"), {"time_format": "%d-%m-%y %Hh%M"}),
    "epoch milliseconds": (csv(event_time=epoch(1000)), {"time_format": "epoch_milliseconds"}),
    "excel days": (csv(event_time=[45355.39583333, 45376.58680556, 45383]), {"time_format": "excel_days"}),
    "footer and trailing commas": csv().replace("20.0", "20.0,") + "Exported by the shop\n",
    # London's clocks went forward on 31 March.
    "local times": (
        csv(event_time=["2024-03-04 09:30", "2024-03-25T15:05+01:00", "2024-04-01 01:00"]),
        {"timezone": "Europe/London"},
    ),
    "latin-1": (csv().encode("latin-1"), {"csv": {"encoding": "latin-1"}}),
    "utf-16": (csv("\t").encode("utf-16"), {"csv": {"encoding": "utf-16"}}),
    "unstated windows-1252": csv(value=["1234.5 €", "20.0", "0.25"]).encode("cp1252"),
    "unicode text": csv("\t").replace("\n", "\r\n").encode("utf-16"),
    "mixed line ends": csv().replace("\n", "\r\n", 2),
    "workbook": workbook(Notes=[["Made by the shop"]], Orders=[["Orders in spring"], [], *sheet(NUMBERED)]),
    "json lines": (Saved("jsonl", json_lines(NESTED)), {"columns": {"value": "order.total"}}),
    "parquet": CLEAN,
    "parquet with float ids": CLEAN.assign(customer_id=[12345.0, 7.0, 12345.0]).rename(columns=str.upper),
    "parquet with instants": CLEAN.assign(
        event_time=pd.to_datetime(TIMES, utc=True).tz_convert("Asia/Tokyo")
    ),
    "parquet with zoned nanoseconds": (
        CLEAN.assign(event_time=pd.to_datetime(TIMES, utc=True).as_unit("ns")),
        {"timezone": "Asia/Tokyo"},
    ),
    "parquet with epoch seconds": (CLEAN.assign(event_time=epoch(1)), {"time_format": "epoch_seconds"}),
    "parquet with local times": (
        CLEAN.assign(event_time=[time + timedelta(hours=9) for time in TIMES]),
        {"timezone": "Asia/Tokyo"},
    ),
    "gzip": gzip.compress(csv().encode()),
}

# These hold other rows than the clean file: the content, a column, and its values.
OTHERS = {
    "leading zeros": (csv(customer_id=["007", "7", "1e3"]), "customer_id", ["007", "7", "1e3"]),
    "long ids": (csv(customer_id="12345678901234567890123"), "customer_id", ["12345678901234567890123"] * 3),
    "integer dates": (CLEAN.assign(event_time=20240311), "event_time", [datetime(2024, 3, 11)] * 3),
    "dates": (CLEAN.assign(event_time=date(2024, 3, 11)), "event_time", [datetime(2024, 3, 11)] * 3),
    "minus signs": (csv(event_type="refund", value=["(1.5)", "2-", "\u22123"]), "value", [-1.5, -2, -3]),
    "three decimals": (csv(value=["1.234", "2", "3"]), "value", [1.234, 2, 3]),
    "aligned with spaces": (
        " customer_id event_type event_time  value\r\n 001 purchase 20240311   1.50\r\n",
        "customer_id",
        ["001"],
    ),
}


def save(folder, name, form):
    content, mapping = form if isinstance(form, tuple) else (form, {})
    if isinstance(content, pd.DataFrame):
        path = folder / f"{name}.parquet"
        content.to_parquet(path)
    elif isinstance(content, Saved):
        path = folder / f"{name}.{content.extension}"
        path.write_bytes(content.content)
    else:
        path = folder / (f"{name}.csv.gz" if name == "gzip" else f"{name}.csv")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return {"from": str(path), **mapping}


@pytest.fixture(scope="module")
def rows_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms") / "Zoë's exports (2024)"
    folder.mkdir()
    forms = FORMS | {name: other[0] for name, other in OTHERS.items()}
    sources = [save(folder, name, form) for name, form in forms.items()]
    for name, part in {"part 1": CLEAN[:1], "part 2": CLEAN[1:][HEADER[::-1]]}.items():
        save(folder, name, part.to_csv(index=False))
    save(folder, "part 2 (1)", CLEAN[1:].rename(columns={"customer_id": "Customer ID"}).to_csv(sep=";"))
    sources.append({"from": str(folder / "part *.csv")})
    # The forms hold the same rows, under several currency signs.
    sources = [source | {"doubled_days": "keep", "one_currency": True} for source in sources]
    warehouse = Warehouse(folder.parent / "home", events=sources).build("landmark__input_events")
    events = warehouse.query("select * from landmark__input_events order by source_no, event_time")
    return lambda name: events[events.source_no == [*forms, "several files"].index(name) + 1]


@pytest.mark.parametrize("name", [*FORMS, "several files"])
def test_each_form_gives_the_clean_rows(rows_of, name):
    assert rows_of(name)[HEADER].to_dict("records") == CLEAN.to_dict("records")


@pytest.mark.parametrize("name", OTHERS)
def test_values_are_read_as_written(rows_of, name):
    _, column, expected = OTHERS[name]
    assert sorted(rows_of(name)[column]) == sorted(expected)
