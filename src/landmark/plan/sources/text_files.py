"""Opens a delimited text file. The engine streams plain UTF-8 CSV; Python reads any other, and words its faults."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import chardet
import pyarrow as pa

from landmark.engines.files import MAX_BYTES, NULL_CELLS, Files, Layout, NotPlain, Reader
from landmark.errors import Refusal
from landmark.plan.inputs import Csv
from landmark.plan.sources.header import SEARCHED_LINES, find_layout
from landmark.plan.sources.parts import content_of

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WINDOWS = "cp1252"
_BATCH_ROWS = 20_000


def open_text(
    engine: Files, path: str, place: str, declared: Csv, known_keys: Collection[str]
) -> tuple[Reader, str]:
    """The reader, and the file's delimiter."""
    count = SEARCHED_LINES + (declared.skip or 0)
    try:
        head = engine.first_lines(path, count)
        # UTF-16 and some other encodings can pass for UTF-8.
        if any("\0" in line or "\x1b" in line for line in head):
            raise NotPlain("is not UTF-8")
        layout = find_layout(head, place, declared, known_keys)
        if layout.is_aligned:
            raise NotPlain("has no commas, semicolons or tabs in its header")
        return engine.read_csv(path, layout), layout.dialect.delimiter
    except NotPlain as why:
        content = content_of(engine, path, place, str(why))

    encoding = _encoding(content, declared.encoding, place)
    lines = (line.removesuffix("\n") for line in io.TextIOWrapper(io.BytesIO(content), encoding))
    try:
        head = list(islice(lines, count))
        layout = find_layout(head, place, declared, known_keys)
        reader = engine.hold(_table(_rows(chain(head, lines), layout, place), layout.names), place)
    except UnicodeError:
        raise Refusal(
            f'{place} is neither Unicode nor {declared.encoding or "Windows-1252"} text. Save it as UTF-8 ("CSV UTF-8" '
            "in Excel), or name its encoding, as in csv: {encoding: shift_jis}."
        ) from None
    if encoding == _WINDOWS and not declared.encoding:
        note = (
            f"{place} is not Unicode, and is read as Windows-1252. Confirm that with csv: {{encoding: windows-1252}} "
            "beside `from`, or name its encoding there."
        )
        reader = replace(reader, notes=(note,))
    return reader, layout.dialect.delimiter


def _encoding(content: bytes, declared: str | None, place: str) -> str:
    """Unicode shows itself. A few accents among ids and dates cannot tell the other encodings apart."""
    # What is called Latin-1 is Windows-1252 in practice, which adds the euro sign and curly quotes.
    other = (
        _WINDOWS if declared is None or declared.lower() in ("latin-1", "latin1", "iso-8859-1") else declared
    )
    try:
        found = chardet.detect(
            content,
            max_bytes=MAX_BYTES,
            include_encodings=[*_UNICODE, other],
            no_match_encoding=other,
            compat_names=False,
        )
    except ValueError:
        raise Refusal(
            f"{place}: '{other}' is no encoding. Under `csv`, give one such as windows-1250."
        ) from None
    if not found["encoding"]:
        raise Refusal(f"{place} is not text. Give it the extension of its format, such as .xlsx or .parquet.")
    return found["encoding"]


def _rows(lines: Iterable[str], layout: Layout, place: str) -> Iterator[list[str]]:
    """The rows of data, each as wide as the header."""
    lines_read = 0

    def counted() -> Iterator[str]:
        nonlocal lines_read
        for line in lines:
            lines_read += 1
            yield line.strip() if layout.is_aligned else line

    # A long cell is no fault.
    csv.field_size_limit(2**31 - 1)
    width, start = len(layout.names), 1
    try:
        for number, cells in enumerate(layout.dialect.rows(counted())):
            if number >= len(layout.preamble) and "".join(cells).strip():
                if layout.is_aligned and len(cells) != width:
                    raise Refusal(
                        f"{place} has no commas, semicolons or tabs in its header, and spaces do not divide its rows "
                        'evenly. Name its delimiter, as in csv: {delim: "~"}.'
                    )
                if any(cell not in NULL_CELLS for cell in cells[width:]):
                    raise Refusal(
                        f"{place}: line {start} has more cells than the header. Put quotes around values that hold "
                        "the delimiter."
                    )
                yield cells[:width] + [""] * (width - len(cells))
            start = lines_read + 1
    except csv.Error:
        raise Refusal(
            f'{place}: line {start} opens a quote that does not close. Correct it, or set csv: {{quote: ""}} if the '
            "file quotes nothing."
        ) from None


def _table(rows: Iterator[list[str]], names: list[str]) -> pa.Table:
    schema, batches = pa.schema(dict.fromkeys(names, pa.string())), []
    while batch := list(islice(rows, _BATCH_ROWS)):
        columns = [
            [None if cell in NULL_CELLS else cell for cell in cells] for cells in zip(*batch, strict=True)
        ]
        batches.append(pa.record_batch(columns, schema))
    return pa.Table.from_batches(batches, schema)
