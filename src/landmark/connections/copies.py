"""A Parquet copy of some columns of a table in another warehouse, brought up to date by fetching what differs.

A load time alone cannot say what is new: rows are deleted, changed in place, or committed late. So each row of the
copy has its day of loading and a hash that the warehouse gave it. One query, and so one snapshot of the table, then
gives the rows loaded since, the rows of each day whose count or sum of hashes differs, and a marker for each other day.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from landmark.connections.connection import Connection, Field, Table
from landmark.files import replacing

_DAY, _HASH = "load_day", "row_hash"
_GROUP_ROWS, _GROUP_BYTES = 250_000, 32_000_000
_PROGRESS_SECONDS = 10

_DIFFERENCE = """
    with same_days as (
        select load_day
        from ({rows} {fence}) as earlier_rows
        where {load} <= {mark} or {load} is null
        group by load_day
        having concat({fingerprint}) in ({known})
    )
    select fetched_rows.*
    from ({rows}) as fetched_rows
    left join same_days on fetched_rows.load_day = same_days.load_day
    where {load} > {mark} or same_days.load_day is null
    union all
    select {nulls}, load_day, null from same_days
"""


@dataclass(frozen=True)
class _Earlier:
    """What a copy holds: a fingerprint of each day, and its last load time as text."""

    fingerprints: list[str]
    mark: str


def column_name(number: int) -> str:
    """The copy's name for one of its fields. The table's own may differ only in case."""
    return f"c{number}"


def schema_of(fields: Sequence[Field]) -> pa.Schema:
    return pa.schema({column_name(number): each.type for number, each in enumerate(fields)})


def refresh(
    connection: Connection,
    table: Table,
    fields: Sequence[Field],
    load_time: Field | None,
    path: Path,
    on_progress: Callable[[int], None],
) -> int:
    """Make the file equal to the table, whole or not at all, and count the rows that had to be fetched."""
    schema = schema_of(fields)
    columns = ", ".join(f"{each.sql} as {name}" for each, name in zip(fields, schema.names, strict=True))
    sql, earlier = f"select {columns} from {connection.sql(table)}", None
    if load_time:
        load = column_name(fields.index(load_time))
        day = f"coalesce(cast({load} as date), date '1000-01-01')"
        sql = f"select *, {day} as {_DAY}, {connection.row_hash(schema.names)} as {_HASH} from ({sql}) as source_rows"
        schema = pa.schema([*schema, (_DAY, pa.date32()), (_HASH, pa.int64())])
        if earlier := _summarise(path, schema, load):
            sql = _DIFFERENCE.format(
                rows=sql,
                load=load,
                mark=connection.literal(earlier.mark),
                fingerprint=", ' ', ".join(
                    map(connection.as_text, [_DAY, "count(*)", f"cast(sum({_HASH}) as bigint)"])
                ),
                known=", ".join(map(connection.literal, earlier.fingerprints)),
                fence=connection.fence,
                nulls=", ".join(["null"] * len(fields)),
            )

    fetched = _with_progress(connection.batches(sql, schema), on_progress)
    with replacing(path) as draft:
        if not earlier:
            return _write(draft, schema, fetched)
        same_days: list[int] = []
        # Old rows stay first, so that a look at the first rows sees the same every night.
        with TemporaryFile(dir=path.parent) as spool:
            row_count = _write(spool, schema, _without_markers(fetched, same_days))
            days = pa.array(same_days, pa.int32()).cast(pa.date32())
            kept = (batch.filter(pc.is_in(batch[_DAY], days)) for batch in read_batches(path))
            _write(draft, schema, chain(kept, read_batches(spool)))
        return row_count


def read_batches(file: Path | IO[bytes], columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    # Buffering ahead would keep the whole file in memory.
    with pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True) as rows:
        yield from rows.iter_batches(columns=columns)


def _summarise(path: Path, schema: pa.Schema, load: str) -> _Earlier | None:
    """None if there is no copy that can be built on. A load time far ahead is a mistake, and marks nothing."""
    try:
        if not pq.read_schema(path).equals(schema):
            return None
        with duckdb.connect() as session:
            session.execute("set TimeZone = 'UTC'")
            # Every column is read, so that damage shows now.
            copy = pa.RecordBatchReader.from_batches(schema, read_batches(path))
            days = (
                session.from_arrow(copy)
                .aggregate(
                    f"concat_ws(' ', {_DAY}, count(*), sum({_HASH})), "
                    f"cast(max({load}) filter (where {load} < now() + interval 1 day) as string)",
                    _DAY,
                )
                .fetchall()
            )
    except (OSError, pa.ArrowException, duckdb.Error):
        return None
    mark = max((last for _, last in days if last), default=None)
    # Snowflake reads an offset only with its minutes.
    return _Earlier([each for each, _ in days], mark.replace("+00", "+00:00")) if mark else None


def _without_markers(batches: Iterable[pa.RecordBatch], days: list[int]) -> Iterator[pa.RecordBatch]:
    """A marker is a row with no hash. Its day is added to `days`."""
    for batch in batches:
        is_row = pc.is_valid(batch[_HASH])
        days += batch[_DAY].filter(pc.invert(is_row)).cast(pa.int32()).to_pylist()
        yield batch.filter(is_row)


def _with_progress(
    batches: Iterable[pa.RecordBatch], report: Callable[[int], None]
) -> Iterator[pa.RecordBatch]:
    row_count, reported_at = 0, time.monotonic()
    for batch in batches:
        row_count += batch.num_rows
        if time.monotonic() - reported_at > _PROGRESS_SECONDS:
            report(row_count)
            reported_at = time.monotonic()
        yield batch


def _write(file: Path | IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> int:
    """One group of rows is written while the next arrives, or the warehouse would stand idle half the time."""
    repeating = [each.name for each in schema if pa.types.is_string(each.type) or each.name == _DAY]
    row_count = 0
    with (
        pq.ParquetWriter(file, schema, use_dictionary=repeating, write_page_checksum=True) as writer,
        ThreadPoolExecutor(1) as pool,
    ):
        writing = pool.submit(lambda: None)
        for group in _groups(batches, schema):
            writing.result()
            writing = pool.submit(writer.write_table, group)
            row_count += group.num_rows
        writing.result()
    return row_count


def _groups(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.Table]:
    group: list[pa.RecordBatch] = []
    for batch in batches:
        group.append(batch)
        if (
            sum(each.num_rows for each in group) >= _GROUP_ROWS
            or sum(each.nbytes for each in group) >= _GROUP_BYTES
        ):
            yield pa.Table.from_batches(group, schema)
            group = []
    yield pa.Table.from_batches(group, schema)
