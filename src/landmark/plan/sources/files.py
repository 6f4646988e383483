"""Turns a source's path into SQL that reads its files as one table."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.engines.files import Files, NotPlain, QueryError, Reader
from landmark.errors import Refusal
from landmark.plan.inputs import Contract, Source
from landmark.plan.sources.columns import describe_columns, name_key
from landmark.plan.sources.parts import Part, content_of
from landmark.plan.sources.text_files import open_text
from landmark.plan.sources.union import unite
from landmark.plan.sources.workbooks import read_workbook

# By the end of a file's name. The first that matches wins.
_FORMATS = {
    "parquet": r"\.parquet/?$",
    "workbook": r"\.xls[xmb]?$",
    "json": r"\.(jsonl|ndjson|json)(\.gz)?$",
    "text": r"\.(csv|tsv|txt|gz)$",
}
_FORMAT_ADVICE = "Landmark reads .csv, .xlsx, .jsonl and .parquet files"
# What programs leave beside data: _SUCCESS, checksums, and Excel's lock on a workbook that is open.
_LITTER = ("_", ".", "~$")


def open_files(engine: Files, source: Source, contract: Contract) -> tuple[Reader, str | None]:
    """The reader and, if any of the files is text, a delimiter."""
    parts = open_parts(engine, source, contract)
    # One file with another delimiter is enough to put decimal commas in question.
    delimiters = [part.delimiter for part in parts if part.delimiter]
    delimiter = max(delimiters, key=lambda each: each != ",", default=None)
    return parts[0].reader if len(parts) == 1 else unite(engine, source, contract, parts), delimiter


def open_parts(engine: Files, source: Source, contract: Contract) -> list[Part]:
    """Each file or sheet. It has a format and a layout of its own."""
    parts: list[Part] = []
    for path, pieces in _tables(engine, source).items():
        place = f"{source.var} '{path}'"
        try:
            parts += _open(engine, source, contract, path, pieces, place)
        except QueryError as error:
            advice = (
                " Save it as UTF-8, with one JSON object in each line." if _format(path) == "json" else ""
            )
            raise Refusal(f"{place} cannot be read. {error}{advice}") from None
    return parts


def _format(path: str) -> str | None:
    return next((name for name, ending in _FORMATS.items() if re.search(ending, path, re.IGNORECASE)), None)


def _tables(engine: Files, source: Source) -> dict[str, list[str]]:
    """Each file, and each folder that holds one Parquet table, with the files that it is made of."""
    tables: dict[str, list[str]] = {}
    origin = _steps(source.origin)
    for path in engine.list_files(source.origin):
        steps = _steps(path)
        # Only the steps below those that the user spelled out can be litter. Spark gives every path in full.
        spelled = [number + 1 for number, step in enumerate(steps) if step and step in origin]
        found = steps[max(spelled, default=-1 if "://" in path else 0) :]
        if not any(step.startswith(_LITTER) and "=" not in step for step in found):
            tables.setdefault(_dataset_of(path) or path, []).append(path)
    if not tables:
        advice = (
            ""
            if _format(source.origin)
            else f" {_FORMAT_ADVICE}; for a dbt source, write {{source: <name>, from: <table>}}."
        )
        raise Refusal(
            f"{source.place}: there is no such file. Correct the path; a relative one starts at the folder "
            f"where dbt runs.{advice}"
        )
    return tables


def _steps(path: str) -> list[str]:
    return re.split(r"[/\\]", path.rstrip("/\\"))


def _dataset_of(path: str) -> str | None:
    """The folder, above any partitions, in which a program wrote one Parquet table in pieces such as this one."""
    steps = _steps(path)
    inside = [steps.pop()]
    while steps and "=" in steps[-1]:
        inside.append(steps.pop())
    is_piece = re.match(r"part(-\d{5}|\.\d+)[-.]", inside[0])
    if steps and (_format(steps[-1]) == "parquet" or (is_piece and _format(path) == "parquet")):
        return path[: -len("/".join(inside)) - 1]
    return None


def _open(
    engine: Files, source: Source, contract: Contract, path: str, pieces: Sequence[str], place: str
) -> Iterator[Part]:
    def part(reader: Reader, label: str = f"'{path}'") -> Part:
        return Part(label, reader, describe_columns(engine, reader.sql))

    file_format = _format(path) if path in pieces else "parquet"
    if file_format == "parquet":
        yield part(_open_parquet(engine, path, pieces, place))
    elif file_format == "json":
        # Its values come as text, with a point before their decimals.
        yield replace(part(engine.read_json(path)), delimiter=",", is_sparse=True)
    elif file_format == "workbook":
        content = content_of(engine, path, place, "is a workbook")
        sheets, notes = read_workbook(
            content, place, source, _known_keys(source, contract), _required_keys(source, contract)
        )
        for name, rows in sheets.items():
            reader = replace(engine.hold(rows, f"{place} (sheet {name})"), notes=notes)
            yield part(reader, f"'{path}' (sheet {name})")
    elif file_format == "text":
        reader, delimiter = open_text(engine, path, place, source.csv, _known_keys(source, contract))
        yield replace(part(reader), delimiter=delimiter)
    else:
        raise Refusal(
            f"{place} is of no known format. {_FORMAT_ADVICE}: save it as one, or keep it out of `from`."
        )


def _open_parquet(engine: Files, path: str, pieces: Sequence[str], place: str) -> Reader:
    if path not in pieces and engine.list_files(f"{path}/_delta_log/*.json"):
        raise Refusal(
            f"{place} is a Delta table, whose files also hold deleted rows. Read it in a dbt model, and name that model."
        )
    try:
        return engine.read_parquet(path, pieces)
    except NotPlain as why:
        contents = {piece: content_of(engine, piece, place, str(why)) for piece in pieces}
    tables = []
    for piece, content in contents.items():
        table = pq.read_table(io.BytesIO(content))
        table = table.cast(
            pa.schema(field.with_type(_common_type(field.type)) for field in table.schema), safe=False
        )
        for name, value in re.findall(r"([^/=]+)=([^/]*)/", piece.removeprefix(path)):
            table = table.append_column(name, pa.repeat(unquote(value), len(table)))
        tables.append(table)
    return engine.hold(pa.concat_tables(tables, promote_options="permissive"), place)


def _common_type(of: pa.DataType) -> pa.DataType:
    """The nearest type that every engine has."""
    if pa.types.is_timestamp(of):
        return pa.timestamp("us", of.tz and "UTC")
    if pa.types.is_unsigned_integer(of):
        return pa.decimal128(20)
    return of.value_type if pa.types.is_dictionary(of) else of


def _known_keys(source: Source, contract: Contract) -> set[str]:
    declared = [origin for origin in source.columns.values() if isinstance(origin, str)]
    names = [*contract.columns, *declared, *source.numbers, *(source.listed_fields or [])]
    return set(map(name_key, names)) - {""}


def _required_keys(source: Source, contract: Contract) -> set[str]:
    """Whose row it is and when it happened, as far as columns say that."""
    origins = (
        source.columns.get(name, name) for name in ("customer_id", contract.time) if name in contract.columns
    )
    return {name_key(origin) for origin in origins if isinstance(origin, str)}
