"""Reading an input's files on DuckDB."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from landmark.engines.files import NULL_CELLS, Files, Layout, QueryError, Reader, TextFile
from landmark.errors import Refusal

# By the names that DuckDB gives them in its table of rejected lines.
_FAULTS = {
    "INVALID ENCODING": 'is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel), or name its encoding: '
    'csv: {encoding: utf-16} for "Unicode Text", or csv: {encoding: latin-1} if it has no euro sign or curly quotes.',
    "TOO MANY COLUMNS": "has more cells than the header. Put quotes around values that hold the delimiter.",
    "UNQUOTED VALUE": 'opens a quote that does not close. Correct it, or set csv: {quote: ""} if the file '
    "quotes nothing.",
}
_SHORT_ROW = "MISSING COLUMNS"
_DROP_REJECTS = "drop table if exists temp.landmark_csv_errors; drop table if exists temp.landmark_csv_scans"


class DuckDBFiles(Files):
    name_quote = '"'
    instant_type = "TIMESTAMP WITH TIME ZONE"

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

    def list_files(self, pattern: str) -> list[str]:
        return sorted(row["file"] for row in self.query(f"select file from glob({self.literal(pattern)})"))

    def read_parquet(self, pattern: str) -> Reader:
        return Reader(f"read_parquet({self.literal(pattern)}, union_by_name = true)")

    def first_lines(self, file: TextFile, count: int) -> list[str]:
        with _naming_faults(file):
            return [row["line"] or "" for row in self.query(f"from {self._lines(file, 0)} limit {count}")]

    def read_csv(self, file: TextFile, layout: Layout) -> Reader:
        with _naming_faults(file):
            return self._aligned(file, layout) if layout.is_aligned else self._delimited(file, layout)

    def _delimited(self, file: TextFile, layout: Layout) -> Reader:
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
        faults = self._first_faults(file, options)
        for fault, line in faults.items():
            if fault != _SHORT_ROW:
                raise _refusal(file, line, fault)
        if faults:
            options += ", null_padding = true, parallel = false"
        return Reader(
            f"(select {cells} from {self._csv(file, options)} where trim(concat(*columns(*))) <> '')"
        )

    def _first_faults(self, file: TextFile, options: str) -> dict[str, int]:
        """Each kind of fault in the file with the first line that has it, earliest first."""
        rejects = "rejects_table = 'landmark_csv_errors', rejects_scan = 'landmark_csv_scans'"
        self.query(_DROP_REJECTS)
        # DuckDB checks only the columns that a query reads.
        self.query(f"select count(columns(*)) from {self._csv(file, f'{options}, {rejects}')}")
        faults = self.query(
            "select cast(error_type as varchar) as fault, min(line) as first_line "
            "from temp.landmark_csv_errors group by fault order by first_line, fault"
        )
        self.query(_DROP_REJECTS)
        return {row["fault"]: row["first_line"] for row in faults}

    def _aligned(self, file: TextFile, layout: Layout) -> Reader:
        lines = self._lines(file, len(layout.preamble))
        rows = (
            f"(select regexp_split_to_array(trim(line), ' +') as cells from {lines} where trim(line) <> '')"
        )
        if self.query(f"from {rows} where len(cells) <> {len(layout.names)} limit 1"):
            raise Refusal(
                f"{file.place} has no commas, semicolons or tabs in its header, and spaces do not divide its rows "
                'evenly. Name its delimiter, as in csv: {delim: "~"}.'
            )
        cells = (f"cells[{number}] as {self.quote(name)}" for number, name in enumerate(layout.names, 1))
        return Reader(f"(select {', '.join(cells)} from {rows})")

    def _lines(self, file: TextFile, skip: int) -> str:
        whole_lines = (
            "columns = {line: 'varchar'}, delim = chr(1), quote = '', escape = '', strict_mode = false"
        )
        return self._csv(file, f"skip = {skip}, {whole_lines}")

    def _csv(self, file: TextFile, options: str) -> str:
        return (
            f"read_csv({self.literal(file.path)}, encoding = {self.literal(file.encoding)}, "
            f"auto_detect = false, header = false, {options})"
        )


@contextmanager
def _naming_faults(file: TextFile) -> Iterator[None]:
    """Words the faults that stop DuckDB's reader before it can list any rejected lines."""
    try:
        yield
    except QueryError as error:
        if found := re.search(r"on Line: (\d+).*Invalid unicode", str(error), re.DOTALL):
            raise _refusal(file, int(found[1]), "INVALID ENCODING") from None
        if "invalid state" in str(error):
            raise Refusal(
                f"{file.place} is not CSV as RFC 4180 has it, most often because it mixes LF and CRLF line ends. "
                "Save it again."
            ) from None
        raise Refusal(f"{file.place} cannot be read. DuckDB says: {error}") from None


def _refusal(file: TextFile, line: int, fault: str) -> Refusal:
    return Refusal(
        f"{file.place}: line {line} {_FAULTS.get(fault, 'is not valid CSV. Correct or remove it.')}"
    )
