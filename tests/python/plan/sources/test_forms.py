"""Files as people save them: the cells that the reader gives, and the notation that they settle."""

import duckdb
import pytest
from inputs.test_file_forms import CLEAN, FORMS, HEADER, OTHERS, csv, save, with_header
from plan.sources.planning import cells, plan, plan_file

from landmark.engines.duckdb.files import DuckDBFiles

ALL_FORMS = (
    FORMS
    | {name: other[0] for name, other in OTHERS.items()}
    | {
        "title of known names": "Value by category\n" + csv(),
        "title on two lines": '"Orders\nin March",,,,\n' + csv(),
        "header cell on two lines": with_header('"Customer\nID",event_type,event_time,category,value'),
        "spaces after quotes": with_header('"customer_id" ,"event_type" ,event_time,category,"value" '),
        "old mac line ends": csv().replace("\n", "\r"),
        "spaces and quotes": csv(" "),
        "long delimiter": (csv("~").replace("~", "||"), {"csv": {"delim": "||"}}),
        "backslash escapes": (csv().replace('""', '\\"'), {"csv": {"escape": "\\"}}),
        "no header after a blank line": (with_header(""), {"csv": {"names": HEADER}}),
    }
)
CLEAN_CELLS = {
    "customer_id": ["12345", "7", "12345"],
    "event_type": ["purchase"] * 3,
    "event_time": ["2024-03-04 09:30:00", "2024-03-25 14:05:00", "2024-04-01 00:00:00"],
    "category": list(CLEAN.category),
    "value": ["1234.5", "20.0", "0.25"],
}

# The forms that change some cells, with the first cell of each column that they change.
CHANGED = {
    "semicolons and decimal commas": {"value": "1234,5"},
    "padded types": {"event_type": " Purchase"},
    "ids saved as floats": {"customer_id": "12345.0"},
    "thousands and currency": {"value": "$1,234.50"},
    "european thousands": {"value": "1.234,50 €"},
    "spaced thousands": {"value": "1\u202f234,5"},
    "stated decimal comma": {"value": "1234,5"},
    "offsets": {"event_time": "2024-03-04T18:30:00+09:00"},
    "mixed precision": {"event_time": "2024-03-04T09:30"},
    "some offsets": {"event_time": "2024-03-04 09:30:00 UTC"},
    "day first": {"event_time": "04/03/2024 09:30"},
    "short years": {"event_time": "04/03/24 09:30"},
    "short years, month first": {"event_time": "03/04/24 09:30 AM"},
    "short years, named months": {"event_time": "04-Mar-24 09:30"},
    "dotted": {"event_time": "04.03.2024 09:30:00"},
    "month first with pm": {"event_time": "03/04/2024 09:30 AM"},
    "iso with pm": {"event_time": "2024-03-04 09:30:00 AM"},
    "month names": {"event_time": "Mar 04, 2024 09:30"},
    "compact": {"event_time": "20240304093000"},
    "stated pattern": {"event_time": "04-03-24 09h30"},
    "epoch milliseconds": {"event_time": "1709544600000"},
    "excel days": {"event_time": "45355.39583333"},
    "local times": {"event_time": "2024-03-04 09:30"},
    "unstated windows-1252": {"value": "1234.5 €"},
    "json lines": {"event_time": "2024-03-04T09:30:00.000"},
    "leading zeros": {"customer_id": "007"},
    "long ids": {"customer_id": "12345678901234567890123"},
    "minus signs": {"event_type": "refund", "value": "(1.5)"},
    "three decimals": {"value": "1.234"},
}
DECIMAL_COMMAS = {
    "semicolons and decimal commas",
    "european thousands",
    "spaced thousands",
    "stated decimal comma",
}
TIME_FORMATS = {
    "day first": "day_first",
    "short years": "day_first",
    "short years, month first": "month_first",
    "dotted": "day_first",
    "month first with pm": "month_first",
    "stated pattern": "%d-%m-%y %Hh%M",
    "epoch milliseconds": "epoch_milliseconds",
    "excel days": "excel_days",
}
# The families of customer_id and event_time.
TYPED = {
    "parquet": ("text", "time"),
    "parquet with float ids": ("fraction", "time"),
    "parquet with instants": ("text", "instant"),
    "parquet with zoned nanoseconds": ("text", "instant"),
    "workbook": ("integer", "time"),
    "parquet with epoch seconds": ("text", "integer"),
    "parquet with local times": ("text", "time"),
    "integer dates": ("text", "integer"),
    "dates": ("text", "time"),
}
OTHER_ROWS = {"aligned with spaces", "footer and trailing commas"}


@pytest.fixture
def folder(tmp_path):
    """Its name holds a quote, and what a warehouse would take for placeholders."""
    path = tmp_path / "Zoë's {events} $now (2024)"
    path.mkdir()
    return path


@pytest.mark.parametrize("name", [name for name in ALL_FORMS if name not in {*TYPED, *OTHER_ROWS}])
def test_a_text_file_gives_its_cells_as_written_and_settles_its_notation(engine, folder, name):
    source = plan_file(engine, folder, ALL_FORMS[name], name=name)
    read, changed = cells(engine, source), CHANGED.get(name, {})
    assert {column: read.pop(column)[0] for column in changed} == changed
    assert read == {column: values for column, values in CLEAN_CELLS.items() if column not in changed}
    assert source.decimal_separator == ("," if name in DECIMAL_COMMAS else ".")
    assert source.time_format == TIME_FORMATS.get(name)


@pytest.mark.parametrize("name", TYPED)
def test_parquet_and_workbooks_keep_their_types(engine, folder, name):
    source = plan_file(engine, folder, ALL_FORMS[name])
    assert (source.mapped["customer_id"].family, source.mapped["event_time"].family) == TYPED[name]
    assert engine.query(f"select sum(value) as total from {source.reader}") == [{"total": 1254.75}]
    assert (source.delimiter, source.decimal_separator) == (None, None)


def test_runs_of_spaces_divide_cells(engine, folder):
    assert cells(engine, plan_file(engine, folder, ALL_FORMS["aligned with spaces"])) == {
        "customer_id": ["001"],
        "event_type": ["purchase"],
        "event_time": ["20240311"],
        "value": ["1.50"],
    }


def test_a_short_row_is_padded(engine, folder):
    read = cells(engine, plan_file(engine, folder, FORMS["footer and trailing commas"]))
    assert read["customer_id"] == [*CLEAN_CELLS["customer_id"], "Exported by the shop"]
    assert read["value"] == [*CLEAN_CELLS["value"], None]


@pytest.mark.parametrize("escape", ['"', "\\"])
def test_what_databases_write_for_null_is_null(engine, folder, escape):
    rows = "".join(f"A,view,2024-03-11,{cell}\n" for cell in ["", "NULL", "\\N", "N"])
    form = ("customer_id,event_type,event_time,category\n" + rows, {"csv": {"escape": escape}})
    assert cells(engine, plan_file(engine, folder, form))["category"] == [None, None, None, "N"]


def test_several_files_are_matched_by_name_in_a_later_session(engine, folder):
    save(folder, "part 1", CLEAN[:1].assign(note="x").to_csv(index=False))
    save(folder, "part 2", CLEAN[1:][HEADER[::-1]].rename(columns=str.upper).to_csv(index=False, sep=";"))
    (source,) = plan(engine, "events", str(folder / "part *.csv")).sources
    with duckdb.connect() as later:
        assert cells(DuckDBFiles(later), source) == CLEAN_CELLS


def test_every_column_gets_a_name_of_its_own(engine, folder):
    header = 'customer_id,event_type,event_time,,note,Note,note_,"say ""{a}"" $b"\n'
    names = [column.name for column in plan_file(engine, folder, header).found]
    assert names[3:] == ["column4", "note__", "Note___", "note_", 'say "{a}" $b']


def test_the_patterns_follow_the_settled_order(engine, folder):
    day_first = plan_file(engine, folder, FORMS["day first"]).time_patterns
    assert "%d %m %Y %H:%M" in day_first.patterns
    assert not any(pattern.startswith("%m") for pattern in day_first.patterns)
    stated = plan_file(engine, folder, FORMS["stated pattern"]).time_patterns
    assert (stated.patterns, stated.is_declared, stated.has_short_year) == (["%d-%m-%y %Hh%M"], True, True)
    assert not plan_file(engine, folder, (csv(), {"time_format": "%Y-%d-%m"})).time_patterns.reads_iso
    assert plan_file(engine, folder, FORMS["excel days"]).time_patterns is None


def test_opening_a_plain_file_leaves_no_table_behind(folder):
    with duckdb.connect() as session:
        plan_file(DuckDBFiles(session), folder, csv())
        assert session.sql("from information_schema.tables").fetchall() == []
