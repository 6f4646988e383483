"""Reading an input's files on Spark. Each is read through a temporary view."""

import csv
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException

from landmark.engines.files import NULL_CELLS, Dialect, Files, Layout, QueryError, Reader, TextFile
from landmark.errors import Refusal

_JAVA_LETTERS = {
    "%Y": "yyyy",
    "%y": "yy",
    "%m": "M",
    "%d": "d",
    "%H": "H",
    "%I": "h",
    "%M": "m",
    "%S": "s",
    "%f": "SSSSSS",
    "%p": "a",
    "%b": "MMM",
    "%B": "MMMM",
    "%z": "[XXX][XX][X]",
}


class SparkFiles(Files):
    name_quote = "`"
    instant_type = "TIMESTAMP"

    def query(self, sql: str) -> list[dict[str, Any]]:
        with _as_query_error():
            return [row.asDict() for row in self._session.sql(sql).collect()]

    def literal(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def matches(self, sql: str, pattern: str) -> str:
        return f"regexp_like({sql}, {self.literal(pattern)})"

    def replace(self, sql: str, pattern: str, replacement: str) -> str:
        with_groups = replacement.replace("\\", "$")
        return f"regexp_replace({sql}, {self.literal(pattern)}, {self.literal(with_groups)})"

    def time_pattern(self, pattern: str, place: str) -> str:
        """In Java's letters. A field takes one digit or two, unless any field follows another directly."""
        is_packed = re.search("%[YymdHIMS]%[YymdHIMS]", pattern)
        parts = []
        for part in re.findall("%.?|[^%]+", pattern):
            if part in _JAVA_LETTERS:
                parts.append(_JAVA_LETTERS[part] * (2 if is_packed and part[1] in "mdHIMS" else 1))
            elif part.startswith("%"):
                raise Refusal(
                    f"{place}: Spark cannot read {part} in the time_format '{pattern}'. It reads "
                    f'{" ".join(_JAVA_LETTERS)}. Convert the column with {{sql: "..."}} under `columns`.'
                )
            else:
                parts.append("'" + part.replace("'", "''") + "'")
        return "".join(parts)

    def list_files(self, pattern: str) -> list[str]:
        with _as_query_error():
            try:
                return sorted(map(unquote, self._session.read.text(pattern).inputFiles()))
            except AnalysisException as error:
                if error.getCondition() != "PATH_NOT_FOUND":
                    raise
                return []

    def read_parquet(self, pattern: str) -> Reader:
        return self._view("parquet", {"path": pattern, "mergeSchema": "true"})

    def first_lines(self, file: TextFile, count: int) -> list[str]:
        if file.encoding.lower() != "utf-8":
            raise _only_duckdb(file, f"is in the encoding {file.encoding}")
        rows = self.query(f"select make_valid_utf8(value) as line from {self._lines(file)} limit {count}")
        return [row["line"] for row in rows]

    def read_csv(self, file: TextFile, layout: Layout) -> Reader:
        if layout.is_aligned:
            raise _only_duckdb(file, "has no commas, semicolons or tabs in its header")
        # Spark passes over empty lines by itself, and can skip one more as a header.
        skipped = [row for row in layout.preamble if row]
        if len(skipped) > 1:
            raise _only_duckdb(file, "has lines above its header")

        dialect = layout.dialect
        options = {"sep": dialect.delimiter, "quote": dialect.quote, "escape": dialect.escape or '"'}
        cells = [f"c{number}" for number in range(1, len(layout.names) + 1)]
        self._check_lines(file, dialect, options, cells)
        header = "true" if skipped else "false"
        view = self._view("csv", {"path": without_glob(file.path), "header": header, **options}, cells)
        columns = ", ".join(
            f"case when {cell} not in ({self.literals(NULL_CELLS)}) then {cell} end as {self.quote(name)}"
            for cell, name in zip(cells, layout.names, strict=True)
        )
        is_filled = f"trim(concat_ws('', {', '.join(cells)})) <> ''"
        return Reader(f"(select {columns} from {view.sql} where {is_filled})", view.setup)

    def _check_lines(
        self, file: TextFile, dialect: Dialect, options: Mapping[str, str], cells: list[str]
    ) -> None:
        """Spark's reader would pad or cut a bad line, or close its quote, in silence.

        Its parser can be asked whether a line has the right number of cells, but not whether the quotes close. So
        the executors also pass each line that holds a quote to Python's reader.
        """
        settings = [text for pair in options.items() for text in pair] + [
            "columnNameOfCorruptRecord",
            "uneven",
        ]
        parsed = f"from_csv(value, '{_text_columns([*cells, 'uneven'])}', map({self.literals(settings)}))"
        has_quote = f"contains(line, {self.literal(dialect.quote)})" if dialect.quote else "false"
        suspects = f"""
            select * from (
                select
                    make_valid_utf8(value) as line,
                    is_valid_utf8(value) as is_text,
                    {parsed}.uneven is null as is_even
                from {self._lines(file)}
                where trim(replace(value, {self.literal(dialect.delimiter)}, '')) <> ''
            )
            where not is_text or not is_even or {has_quote}
        """
        with _as_query_error():
            lines = self._session.sql(suspects)
            fault = lines.mapInArrow(partial(_faulty_lines, dialect), lines.schema).first()
        if fault and not fault.is_text:
            raise Refusal(
                f"{file.place} is not UTF-8 text, as in the line '{fault.line[:80]}'. Save the file as UTF-8."
            )
        if fault:
            raise Refusal(
                f"{file.place}: the line '{fault.line[:80]}' does not hold {len(cells)} whole cells. Correct it. Short "
                "rows and line breaks inside quotes can be read on DuckDB only; for Spark, save such a file as Parquet."
            )

    def _lines(self, file: TextFile) -> str:
        return self._view("text", {"path": without_glob(file.path)}).sql

    def _view(self, file_format: str, options: Mapping[str, str], columns: Sequence[str] = ()) -> Reader:
        """The view is named for its definition, so that sources which share a session never clash."""
        schema = f"({_text_columns(columns)}) " if columns else ""
        settings = ", ".join(f"{name} {self.literal(value)}" for name, value in options.items())
        definition = f"{schema}using {file_format} options ({settings})"
        name = f"landmark_file_{hashlib.sha256(definition.encode()).hexdigest()[:32]}"
        statement = f"create or replace temporary view {name} {definition}"
        self.query(statement)
        return Reader(name, (statement,))


def _faulty_lines(dialect: Dialect, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    # A long cell is no fault, and this runs in a process of the executor's own.
    csv.field_size_limit(2**31 - 1)
    for batch in batches:
        is_faulty = [
            not (row["is_text"] and row["is_even"] and _closes_quotes(dialect, row["line"]))
            for row in batch.to_pylist()
        ]
        if any(is_faulty):
            yield batch.filter(pa.array(is_faulty))


def _closes_quotes(dialect: Dialect, line: str) -> bool:
    try:
        next(dialect.rows([line]))
    except csv.Error:
        return False
    return True


@contextmanager
def _as_query_error() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if "TIMESTAMP(NANOS" in str(error):
            raise QueryError(
                "It holds times in nanoseconds, which only DuckDB can read. For Spark, save it in microseconds: "
                "in pandas, to_parquet(path, coerce_timestamps='us')."
            ) from None
        # What follows is the query, its plan or Java's stack.
        raise QueryError(re.split(r";\n|\n+== SQL|\n\tat ", str(error))[0].strip()) from None


def _text_columns(names: Sequence[str]) -> str:
    return ", ".join(f"{name} string" for name in names)


def without_glob(path: str) -> str:
    """Spark reads every path as a glob, also that of a file which it has listed itself."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def _only_duckdb(file: TextFile, finding: str) -> Refusal:
    return Refusal(
        f"{file.place} {finding}. Only DuckDB can read that: for Spark, save it as Parquet, or as UTF-8 CSV "
        "that starts with its header."
    )
