"""Reads a spreadsheet: chooses its sheets, finds their headers, and types each column by its cells."""

import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from fnmatch import fnmatchcase
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from landmark.engines.files import NULL_CELLS, distinct_names
from landmark.errors import Refusal
from landmark.plan.inputs import Source
from landmark.plan.sources.header import SEARCHED_LINES, known_count

# A spreadsheet keeps 15 digits of a number.
_MAX_EXACT = 1e15


@dataclass(frozen=True)
class _Sheet:
    """`start` is the number of rows above its data."""

    name: str
    header: list[str]
    start: int


def read_workbook(
    content: bytes, place: str, source: Source, known_keys: Collection[str], required_keys: Collection[str]
) -> tuple[dict[str, pa.Table], tuple[str, ...]]:
    """The rows of each chosen sheet, and notes on the choice."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            _find_header(
                name,
                _cells(book.get_sheet_by_name(name, load_merged_cells=False), SEARCHED_LINES),
                source,
                known_keys,
            )
            for name in _candidates(book, source.sheet, place)
        ]
        notes: tuple[str, ...] = ()
        sheets = [sheet for sheet in sheets if any(sheet.header)]
        if not sheets:
            raise Refusal(f"{place} is empty. Export it again, or name another `sheet`.")
        if not source.sheet:
            sheets, notes = _choose(sheets, place, known_keys, required_keys)
        # A wildcard does not mean the cover page.
        sheets = [sheet for sheet in sheets if known_count(sheet.header, known_keys) >= 2] or sheets
        tables = {}
        for sheet in sheets:
            loaded = book.get_sheet_by_name(sheet.name, load_merged_cells=True)
            _check_merges(sheet, loaded, place, known_keys)
            tables[sheet.name] = _table(sheet, _cells(loaded), place, source)
    except CalamineError as error:
        raise Refusal(
            f"{place} cannot be read as a workbook: {error}. Save it again, without a password."
        ) from None
    return tables, notes


def _cells(sheet: CalamineSheet, row_count: int | None = None) -> Sequence[Sequence[Any]]:
    return sheet.to_python(skip_empty_area=False, nrows=row_count)


def _candidates(book: CalamineWorkbook, wanted: str | None, place: str) -> list[str]:
    """A hidden sheet is read only if it is named in full. No sheet's own name can hold a wildcard."""
    pattern = (wanted or "*").strip().lower()
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and fnmatchcase(sheet.name.strip().lower(), pattern)
        and (sheet.visible == SheetVisibleEnum.Visible or "*" not in pattern)
    ]
    if not names:
        raise Refusal(
            f"{place} has no sheet '{wanted}'. Set `sheet` to one of: {', '.join(book.sheet_names)}."
        )
    return names


def _find_header(
    name: str, rows: Sequence[Sequence[Any]], source: Source, known_keys: Collection[str]
) -> _Sheet:
    """The first row with two known names. Failing that, the first of the widest, whose names a refusal can list."""
    if source.csv.names:
        return _Sheet(name, source.csv.names, source.csv.skip or 0)
    texts = [[_text(cell, ".") for cell in row] for row in rows]
    known = (row for row in texts if known_count(row, known_keys) >= 2)
    header = next(known, None) or max(texts, key=lambda row: sum(map(bool, row)), default=None)
    return _Sheet(name, header, texts.index(header) + 1) if header else _Sheet(name, [], 0)


def _choose(
    sheets: Sequence[_Sheet], place: str, known_keys: Collection[str], required_keys: Collection[str]
) -> tuple[list[_Sheet], tuple[str, ...]]:
    fitting = [sheet for sheet in sheets if known_count(sheet.header, required_keys) == len(required_keys)]
    if len(fitting) > 1:
        raise Refusal(
            f"{place} has several sheets with the columns: {', '.join(sheet.name for sheet in fitting)}. Beside "
            f'`from`, choose one with sheet: "{fitting[0].name}", or read them all as one table with sheet: "*".'
        )
    chosen = max(fitting or sheets, key=lambda sheet: known_count(sheet.header, known_keys))
    alike = [sheet.name for sheet in sheets if sheet != chosen and known_count(sheet.header, known_keys) >= 2]
    note = (
        f"{place}: only the sheet '{chosen.name}' is read, and not {', '.join(alike)}, with some of the same columns. "
        f'Confirm that with sheet: "{chosen.name}" beside `from`, or list each sheet as a source.'
    )
    return [chosen], (note,) if alike else ()


def _table(sheet: _Sheet, rows: Sequence[Sequence[Any]], place: str, source: Source) -> pa.Table:
    filled = [row for row in rows[sheet.start :] if any(str(cell).strip() for cell in row)]
    columns = {}
    for number, name in enumerate(distinct_names(sheet.header)):
        cells = [None if number >= len(row) or row[number] in NULL_CELLS else row[number] for row in filled]
        _check_dates(cells, f"{place}: the column '{name}' of the sheet '{sheet.name}'")
        columns[name] = _column(cells, source.decimal_separator or ".")
    return pa.table(columns)


def _column(cells: Sequence[Any], decimal_separator: str) -> pa.Array:
    """Times or numbers if all its cells are, and otherwise text."""
    present = [cell for cell in cells if cell is not None]
    if present and all(isinstance(cell, date) for cell in present):
        times = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
        return pa.array(times, pa.timestamp("us"))
    if present and all(type(cell) in (int, float) and abs(cell) < _MAX_EXACT for cell in present):
        return pa.array(cells, pa.int64() if all(cell % 1 == 0 for cell in present) else pa.float64())
    return pa.array([None if cell is None else _text(cell, decimal_separator) for cell in cells], pa.string())


def _text(cell: Any, decimal_separator: str) -> str:
    """A number that has lost digits gets an exponent, by which an id is known to be spoiled."""
    if type(cell) in (int, float):
        return f"{cell:.15G}".replace(".", decimal_separator)
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def _check_merges(sheet: _Sheet, loaded: CalamineSheet, place: str, known_keys: Collection[str]) -> None:
    """Only the first of merged cells holds the value. An id belongs to each of their rows, but a total does not."""
    for (top, left), (bottom, _) in loaded.merged_cell_ranges or []:
        if sheet.start <= top < bottom and known_count(sheet.header[left : left + 1], known_keys):
            raise Refusal(
                f"{place}: the column '{sheet.header[left]}' of the sheet '{sheet.name}' has merged cells, first in "
                f"rows {top + 1} to {bottom + 1}. Unmerge them, and give each row its own value."
            )


def _check_dates(cells: Sequence[Any], place: str) -> None:
    """A spreadsheet that opens dates in the wrong order swaps day and month where it can, and leaves the rest as text."""
    days = {cell.day for cell in cells if isinstance(cell, date)}
    if not days or max(days) > 12:
        return
    for cell in cells:
        found = isinstance(cell, str) and re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d", cell)
        if found and max(map(int, found.groups())) > 12:
            raise Refusal(
                f"{place} holds dates as text, such as '{cell}', among date cells that never pass the 12th. The "
                "spreadsheet has probably swapped the day and the month of those. Give Landmark the export from "
                "which it was made."
            )
