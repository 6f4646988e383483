"""Reading an input's files on Spark. Each is read through a temporary view."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import DataType, StructType

from landmark.engines.files import (
    MAX_BYTES,
    NULL_CELLS,
    Dialect,
    Files,
    Layout,
    NotPlain,
    QueryError,
    Reader,
    json_columns,
    name_for,
)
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


class _Nanoseconds(QueryError):
    """Spark has no type for them."""


class SparkFiles(Files):
    name_quote = "`"
    instant_types = "TIMESTAMP"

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

    def seconds(self, sql: str, patterns: Sequence[str] = ()) -> str:
        tries = [f"try_to_timestamp({sql}, {self.literal(pattern)})" for pattern in patterns]
        time = f"coalesce({', '.join(tries)})" if tries else f"try_cast({sql} as timestamp)"
        return f"unix_seconds(cast({time} as timestamp_ltz))"

    def instant_text(self, sql: str) -> str:
        return f"cast({sql} as string) || 'Z'"

    def list_files(self, pattern: str) -> list[str]:
        with _as_query_error():
            try:
                files = self._session.read.text(pattern, recursiveFileLookup=True).inputFiles()
            except AnalysisException as error:
                if error.getCondition() != "PATH_NOT_FOUND":
                    raise
                return []
        return sorted(map(unquote, files))

    def read_bytes(self, path: str) -> bytes | None:
        blob = self._view("binaryFile", {"path": without_glob(path)}).sql
        if any(row["length"] > MAX_BYTES for row in self.query(f"select length from {blob}")):
            return None
        return b"".join(row["content"] for row in self.query(f"select content from {blob}"))

    def read_parquet(self, path: str, pieces: Sequence[str]) -> Reader:
        options = {"path": without_glob(path), "mergeSchema": "true"}
        if path not in pieces and pieces != self.list_files(options["path"]):
            chosen = (without_glob(piece[len(path) + 1 :]).replace(",", r"\,") for piece in pieces)
            options |= {"path": f"{options['path']}/{{{','.join(chosen)}}}", "basePath": path}
        try:
            return self._view("parquet", options)
        except _Nanoseconds:
            raise NotPlain("holds times in nanoseconds") from None

    def read_json(self, path: str) -> Reader:
        options = {"path": without_glob(path), "mode": "FAILFAST", "primitivesAsString": "true"}
        with _as_query_error():
            structure = _structure(self._session.read.load(format="json", **options).schema)
        if not structure:
            raise QueryError("It holds no objects.")
        view = self._view("json", options, self._json_fields(structure, " "))
        cells = (
            f"{'.'.join(map(self.quote, keys))} as {self.quote(name)}"
            for name, keys in json_columns(structure).items()
        )
        return Reader(f"(select {', '.join(cells)} from {view.sql})", view.setup)

    def _json_fields(self, structure: Mapping[str, Any], mark: str) -> str:
        """A value that is read as a string keeps its JSON, so a list does too."""
        return ", ".join(
            self.quote(key) + mark + (f"struct<{self._json_fields(inner, ': ')}>" if inner else "string")
            for key, inner in structure.items()
        )

    def hold(self, rows: pa.Table, place: str) -> Reader:
        with _as_query_error():
            frame = self._session.createDataFrame(rows.combine_chunks(), from_arrow_schema(rows.schema, True))
            frame.createOrReplaceTempView(name_for(place))
        return Reader(name_for(place))

    def first_lines(self, path: str, count: int) -> list[str]:
        rows = self.query(f"select try_validate_utf8(value) as line from {self._lines(path)} limit {count}")
        if any(row["line"] is None for row in rows):
            raise NotPlain("is not UTF-8")
        return [row["line"] for row in rows]

    def read_csv(self, path: str, layout: Layout) -> Reader:
        # Spark passes over empty lines by itself, and can skip one more as a header.
        skipped = [row for row in layout.preamble if row]
        if len(skipped) > 1:
            raise NotPlain("has lines above its header")

        dialect = layout.dialect
        options = {"sep": dialect.delimiter, "quote": dialect.quote, "escape": dialect.escape or '"'}
        cells = [f"c{number}" for number in range(1, len(layout.names) + 1)]
        self._check_lines(path, dialect, options, cells)
        header = "true" if skipped else "false"
        view = self._view(
            "csv", {"path": without_glob(path), "header": header, **options}, _text_columns(cells)
        )
        columns = ", ".join(
            f"case when {cell} not in ({self.literals(NULL_CELLS)}) then {cell} end as {self.quote(name)}"
            for cell, name in zip(cells, layout.names, strict=True)
        )
        is_filled = f"trim(concat_ws('', {', '.join(cells)})) <> ''"
        return Reader(f"(select {columns} from {view.sql} where {is_filled})", view.setup)

    def _check_lines(self, path: str, dialect: Dialect, options: Mapping[str, str], cells: list[str]) -> None:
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
                from {self._lines(path)}
                where trim(replace(value, {self.literal(dialect.delimiter)}, '')) <> ''
            )
            where not is_text or not is_even or {has_quote}
        """
        with _as_query_error():
            lines = self._session.sql(suspects)
            fault = lines.mapInArrow(partial(_faulty_lines, dialect), lines.schema).first()
        if fault:
            raise NotPlain(
                f"has a line that does not hold {len(cells)} whole cells" if fault.is_text else "is not UTF-8"
            )

    def _lines(self, path: str) -> str:
        return self._view("text", {"path": without_glob(path)}).sql

    def _view(self, file_format: str, options: Mapping[str, str], columns: str = "") -> Reader:
        schema = f"({columns}) " if columns else ""
        settings = ", ".join(f"{name} {self.literal(value)}" for name, value in options.items())
        definition = f"{schema}using {file_format} options ({settings})"
        name = name_for(definition)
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
            raise _Nanoseconds("It holds times in nanoseconds. Save it in microseconds.") from None
        # What follows is the query, its plan or Java's stack.
        words = re.split(r";\n|\n+== SQL|\n\tat |\nParse Mode", str(error))[0]
        raise QueryError(re.sub(r"^An error occurred while calling .*\n: \S+ ", "", words).strip()) from None


def _structure(of: DataType) -> dict[str, Any]:
    return {field.name: _structure(field.dataType) for field in of} if isinstance(of, StructType) else {}


def _text_columns(names: Sequence[str]) -> str:
    return ", ".join(f"{name} string" for name in names)


def without_glob(path: str) -> str:
    """Spark reads every path as a glob, also that of a file which it has listed itself."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)
