"""Turns a source's path into SQL that reads its files as one table."""

from collections.abc import Sequence

from landmark.engines.files import Files, Reader, TextFile
from landmark.errors import Refusal
from landmark.plan.inputs import Contract, Source
from landmark.plan.sources.columns import name_key
from landmark.plan.sources.header import find_layout

TEXT_EXTENSIONS = ("csv", "tsv", "txt", "gz")


def open_files(engine: Files, source: Source, contract: Contract) -> tuple[Reader, str | None]:
    """The reader and, for text files, their delimiter. Each text file has a layout of its own."""
    extension = source.origin.rsplit(".", 1)[-1].lower()
    if extension not in ("parquet", *TEXT_EXTENSIONS):
        raise Refusal(
            f"{source.place} is not a .parquet or .csv file. Save it as one; for a dbt source, write "
            "{source: <name>, from: <table>}."
        )
    paths = engine.list_files(source.origin)
    if not paths:
        raise Refusal(
            f"{source.place}: there is no such file. Correct the path; a relative one starts at the folder "
            "where dbt runs."
        )
    if extension == "parquet":
        return engine.read_parquet(source.origin), None

    declared = [origin for origin in source.columns.values() if isinstance(origin, str)]
    names = [*contract.columns, *declared, *source.numbers, *(source.listed_fields or [])]
    known_keys = set(map(name_key, names)) - {""}
    tables, delimiter = [], ","
    for path in paths:
        file = TextFile(path, source.csv.encoding or "utf-8", f"{source.var} '{path}'")
        layout = find_layout(engine, file, source.csv, known_keys)
        tables.append((engine.read_csv(file, layout), layout.names))
        # One file with another delimiter is enough to put decimal commas in question.
        if layout.dialect.delimiter != ",":
            delimiter = layout.dialect.delimiter
    return _union_by_name(engine, tables), delimiter


def _union_by_name(engine: Files, tables: Sequence[tuple[Reader, list[str]]]) -> Reader:
    if len(tables) == 1:
        return tables[0][0]
    spellings: dict[str, str] = {}
    for _, names in tables:
        for name in names:
            spellings.setdefault(name.lower(), name)

    selects = []
    for reader, names in tables:
        own = {name.lower(): engine.quote(name) for name in names}
        columns = (
            f"{own.get(folded, 'cast(null as string)')} as {engine.quote(name)}"
            for folded, name in spellings.items()
        )
        selects.append(f"select {', '.join(columns)} from {reader.sql}")
    setup = tuple(statement for reader, _ in tables for statement in reader.setup)
    return Reader(f"({' union all '.join(selects)})", setup)
