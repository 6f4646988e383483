"""Reading an input's files on DuckDB."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

import duckdb
import pyarrow as pa

from landmark.engines.files import (
    MAX_BYTES,
    NULL_CELLS,
    Files,
    Layout,
    NotPlain,
    QueryError,
    Reader,
    json_columns,
    name_for,
)
from landmark.errors import Refusal

# A temporary table would be seen by one connection only, and each dbt model has its own.
_ATTACH_MEMORY = "attach if not exists ':memory:' as landmark_held (read_write)"
_NOT_HELD = (
    "is held in memory only by the dbt command that builds landmark__input_plan. Select that model too, and "
    "leave `keep_open` unset in the profile."
)
# As DuckDB names it in its table of rejected lines.
_SHORT_ROW = "MISSING COLUMNS"
_DROP_REJECTS = "drop table if exists temp.landmark_csv_errors; drop table if exists temp.landmark_csv_scans"


class DuckDBFiles(Files):
    name_quote = '"'
    instant_types = r"TIMESTAMP WITH TIME ZONE|TIMESTAMPTZ\w*"

    def query(self, sql: str) -> list[dict[str, Any]]:
        try:
            result = self._session.execute(sql)
            names = [column[0] for column in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]
        except duckdb.Error as error:
            # What follows is the query, or advice on options of DuckDB that a source does not have.
            raise QueryError(re.split(r"\n+(?:LINE \d|Possible )", str(error))[0].strip()) from None

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def matches(self, sql: str, pattern: str) -> str:
        return f"regexp_matches({sql}, {self.literal(pattern)})"

    def replace(self, sql: str, pattern: str, replacement: str) -> str:
        return f"regexp_replace({sql}, {self.literal(pattern)}, {self.literal(replacement)}, 'g')"

    def time_pattern(self, pattern: str, place: str) -> str:
        try:
            self.query(f"describe select try_strptime('x', {self.literal(pattern)})")
        except QueryError as error:
            raise Refusal(f"{place}: correct the time_format '{pattern}'. DuckDB says: {error}") from None
        return pattern

    def seconds(self, sql: str, patterns: Sequence[str] = ()) -> str:
        if patterns:
            return f"epoch(try_strptime({sql}, [{self.literals(patterns)}]))"
        return f"epoch(try_cast({sql} as timestamp))"

    def instant_text(self, sql: str) -> str:
        return f"cast({sql} as string)"

    def list_files(self, pattern: str) -> list[str]:
        globs = [pattern]
        # A web server lists no folders, and a glob may hold only one `**`.
        if not re.search(r"^https?://|\*\*", pattern):
            globs.append(f"{pattern.rstrip('/')}/**")
        found = (self.query(f"select file from glob({self.literal(each)})") for each in globs)
        return sorted({row["file"] for rows in found for row in rows})

    def read_bytes(self, path: str) -> bytes | None:
        blob = f"read_blob({self._path(path)})"
        if self.query(f"select size from {blob}")[0]["size"] > MAX_BYTES:
            return None
        return self.query(f"select content from {blob}")[0]["content"]

    def read_parquet(self, path: str, pieces: Sequence[str]) -> Reader:
        paths = f"[{', '.join(map(self._path, pieces))}]"
        table = f"read_parquet({paths}, union_by_name = true)"
        # Spark, Hive and Impala write an instant as INT96, which DuckDB takes for a time with no zone.
        int96 = self.query(f"select distinct name from parquet_schema({paths}) where type = 'INT96'")
        instants = []
        for row in self.query(f"describe from {table}"):
            name = self.quote(row["column_name"])
            if row["column_type"] == "TIMESTAMPTZ_NS":
                instants.append(f"cast({name} as timestamptz) as {name}")
            elif row["column_type"] == "TIMESTAMP" and {"name": row["column_name"]} in int96:
                instants.append(f"timezone('UTC', {name}) as {name}")
        return Reader(f"(select * replace ({', '.join(instants)}) from {table})" if instants else table)

    def read_json(self, path: str) -> Reader:
        objects = f"read_ndjson_objects({self._path(path)}, hive_partitioning = false)"
        # `json_group_structure` would need memory in proportion to the file.
        shapes = self.query(f"select distinct json_structure(json) as shape from {objects}")
        structure = reduce(_merged, (json.loads(row["shape"]) for row in shapes), "NULL")
        columns = json_columns(structure if isinstance(structure, dict) else {})
        if not columns:
            raise QueryError("It holds no objects, or something else among them.")
        pointers = [
            "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
            for keys in columns.values()
        ]
        values = f"select json_extract_string(json, [{self.literals(pointers)}]) as cells from {objects}"
        cells = (f"cells[{number}] as {self.quote(name)}" for number, name in enumerate(columns, 1))
        return Reader(f"(select {', '.join(cells)} from ({values}))")

    def hold(self, rows: pa.Table, place: str) -> Reader:
        view = f"landmark_held.main.{name_for(place)}"
        self.query(_ATTACH_MEMORY)
        self._session.register("landmark_arriving", rows)
        try:
            self.query(f"create or replace table {view}_rows as from landmark_arriving")
        finally:
            self._session.unregister("landmark_arriving")
        self.query(f"create or replace view {view} as from {view}_rows")
        # In another process, a stand-in with the same columns says why the rows are gone.
        blanks = ", ".join(
            f"cast(null as {row['column_type']}) as {self.quote(row['column_name'])}"
            for row in self.query(f"describe {view}")
        )
        stand_in = f"select {blanks} where error({self.literal(f'Landmark: {place} {_NOT_HELD}')})"
        return Reader(view, (_ATTACH_MEMORY, f"create view if not exists {view} as {stand_in}"))

    def first_lines(self, path: str, count: int) -> list[str]:
        whole_lines = (
            "columns = {line: 'varchar'}, delim = chr(1), quote = '', escape = '', strict_mode = false"
        )
        with _as_not_plain():
            return [
                row["line"] or "" for row in self.query(f"from {self._csv(path, whole_lines)} limit {count}")
            ]

    def read_csv(self, path: str, layout: Layout) -> Reader:
        dialect = layout.dialect
        columns = ", ".join(f"{self.quote(name)}: 'varchar'" for name in layout.names)
        # DuckDB takes no text for NULL that holds the escape character, so such a cell is cleared afterwards.
        escaped = [cell for cell in NULL_CELLS if dialect.escape and dialect.escape in cell]
        nulls = [cell for cell in NULL_CELLS if cell not in escaped]
        cells = (
            f"case when columns(*) not in ({self.literals(escaped)}) then columns(*) end" if escaped else "*"
        )
        options = (
            f"skip = {len(layout.preamble)}, delim = {self.literal(dialect.delimiter)}, "
            f"quote = {self.literal(dialect.quote)}, escape = {self.literal(dialect.escape)}, "
            f"nullstr = [{self.literals(nulls)}], columns = {{{columns}}}"
        )
        # Padding short rows would also let an open quote swallow the rest of the file, so a strict reading goes first.
        with _as_not_plain():
            faults = self._first_faults(path, options)
        for fault, line in faults.items():
            if fault != _SHORT_ROW:
                raise NotPlain(f"has a fault in line {line} ({fault.lower()})")
        if faults:
            options += ", null_padding = true, parallel = false"
        return Reader(
            f"(select {cells} from {self._csv(path, options)} where trim(concat(*columns(*))) <> '')"
        )

    def _first_faults(self, path: str, options: str) -> dict[str, int]:
        """Each kind of fault in the file with the first line that has it, earliest first."""
        rejects = "rejects_table = 'landmark_csv_errors', rejects_scan = 'landmark_csv_scans'"
        self.query(_DROP_REJECTS)
        # DuckDB checks only the columns that a query reads.
        self.query(f"select count(columns(*)) from {self._csv(path, f'{options}, {rejects}')}")
        faults = self.query(
            "select cast(error_type as varchar) as fault, min(line) as first_line "
            "from temp.landmark_csv_errors group by fault order by first_line, fault"
        )
        self.query(_DROP_REJECTS)
        return {row["fault"]: row["first_line"] for row in faults}

    def _csv(self, path: str, options: str) -> str:
        return f"read_csv({self._path(path)}, auto_detect = false, header = false, hive_partitioning = false, {options})"

    def _path(self, path: str) -> str:
        """DuckDB reads every path as a glob, also that of a file which it has listed itself."""
        return self.literal(path if "://" in path else re.sub(r"[*?[]", r"[\g<0>]", path))


def _merged(one: Any, other: Any) -> Any:
    """The structure that holds two others. A null or an empty object shows nothing, and a plain value has no keys."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _merged(one.get(key, "NULL"), other.get(key, "NULL")) for key in one | other}
    if one in ("NULL", "JSON"):
        return other
    return one if other in ("NULL", "JSON") else "VARCHAR"


@contextmanager
def _as_not_plain() -> Iterator[None]:
    """For the faults that stop DuckDB's reader before it can list any rejected lines."""
    try:
        yield
    except QueryError:
        raise NotPlain("is not UTF-8 CSV with one kind of line end") from None
