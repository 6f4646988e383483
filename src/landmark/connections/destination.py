"""A schema of another warehouse in which Landmark keeps tables equal to Parquet files, all in one transaction.

The one row of `landmark__destination` says whose the schema is. Each write replaces that row, and fails unless the
row is still the one that it read. That is all the locking there is, so a job that dies blocks nobody.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from landmark.connections.connection import MARK, Change, Connection, GuardFailed, Table
from landmark.connections.copies import read_batches
from landmark.connections.profiles import Fault, Profiles
from landmark.engines.warehouse import TIME
from landmark.errors import Refusal
from landmark.plan.publish import Publish

RECORD = "landmark__destination"

_PLACE = "landmark_publish"
_RECORD_SCHEMA = pa.schema(
    dict.fromkeys(["revision", "project", "target", "dataset", "row_counts"], pa.string())
)
_RUN = "coalesce(run_id, '')"


class Overtaken(Refusal):
    """Another job has written to the destination since this one read it."""

    def __init__(self, place: str) -> None:
        super().__init__(
            f"another job has published to {place}, or erased from it, since this one started. This one changed "
            "nothing there. Run it again, and it goes on from the other's history."
        )


@dataclass(frozen=True)
class Record:
    """`dataset` is the one in the public tables, and `row_counts` has the size of each table of the backup."""

    revision: str = ""
    project: str | None = None
    target: str | None = None
    dataset: str | None = None
    row_counts: dict[str, int] = field(default_factory=dict)


@contextmanager
def open_destination(profiles: Profiles, declared: Publish) -> Iterator["Destination"]:
    """If the connection breaks during a commit, a new one finds out what became of it."""
    destination = None
    try:
        with profiles.connect(declared.connection, _PLACE) as connection:
            destination = Destination(connection, declared)
            yield destination
    except (Fault, GuardFailed) as failure:
        if not (destination and destination.attempt):
            raise
        try:
            with profiles.connect(declared.connection, _PLACE) as connection:
                revision = Destination(connection, declared).record.revision
        except Fault:
            raise Fault(
                f"{failure.args[0]} It took the whole write or none of it, and the next build finds out which."
            ) from None
        if revision == destination.record.revision and isinstance(failure, Fault):
            raise failure from None
        if revision != destination.attempt:
            raise Overtaken(destination.place) from None


class Destination:
    """Tables and columns are named here in lower case, however the warehouse spells them."""

    def __init__(self, connection: Connection, declared: Publish) -> None:
        self._connection = connection
        self._schema = connection.locate(f"{declared.schema_name}.{RECORD}")
        self._comments = connection.comments(self._schema.database, self._schema.schema)
        self.place = declared.place
        self.record = self._read_record()
        # The revision of a commit that has not been acknowledged.
        self.attempt: str | None = None

    def has(self, name: str) -> bool:
        """Whether the table is there. It is refused if it is not Landmark's."""
        stored = self._table(name).name
        if stored in self._comments and not (self._comments[stored] or "").startswith(MARK):
            raise Refusal(
                f"{self.place} has a table {stored} that does not bear Landmark's mark, so nothing was written. "
                "Rename or drop it, or give landmark_publish another schema."
            )
        return stored in self._comments

    def refuse_if_changed(self) -> None:
        """After reading several tables, to be sure that they belong together."""
        if self._read_record().revision != self.record.revision:
            raise Overtaken(self.place)

    def _read_record(self) -> Record:
        if not self.has(RECORD):
            return Record()
        columns = ", ".join(map(self._connection.column, _RECORD_SCHEMA.names))
        rows = self._connection.rows(f"select {columns} from {self._sql(RECORD)}", _RECORD_SCHEMA)
        if len(rows) != 1:
            raise Refusal(
                f"{RECORD} in {self.place} has {len(rows)} rows, and should have one. Drop it, and build again."
            )
        return Record(**rows[0] | {"row_counts": json.loads(rows[0]["row_counts"] or "{}")})

    def counts_by_run(self, name: str) -> dict[str, int]:
        if not self.has(name):
            return {}
        schema = pa.schema({"run_id": pa.string(), "row_count": pa.int64()})
        rows = self._connection.rows(f"select {_RUN}, count(*) from {self._sql(name)} group by 1", schema)
        return {row["run_id"]: row["row_count"] for row in rows}

    def download(self, name: str, path: Path, runs: Collection[str] | None = None) -> None:
        """Save a table that is there, or only its rows of `runs`."""
        fields = self._connection.fields(self._table(name))
        schema = pa.schema({each.name.lower(): _plain(each.type) for each in fields})
        sql = f"select {', '.join(each.sql for each in fields)} from {self._sql(name)} where {self._of_runs(runs)}"
        path.parent.mkdir(parents=True, exist_ok=True)
        Change(self._table(name), schema, None, lambda: self._connection.batches(sql, schema)).save(path)

    def replacing(self, name: str, path: Path) -> Change:
        """The change that puts a file's rows in place of a table's."""
        return self._change(name, path, "true", None)

    def extending(self, name: str, path: Path) -> Change:
        """The same for a table that only grows by runs. A run is sent only if it is new, or has lost erased rows."""
        there, here = self.counts_by_run(name), file_counts_by_run(path)
        differing = [run for run, row_count in there.items() if here.get(run) != row_count]
        unsent = [run for run, row_count in here.items() if there.get(run) != row_count]
        return self._change(name, path, self._of_runs(differing) if differing else None, unsent)

    def commit(self, changes: Sequence[Change], **record: Any) -> None:
        """Make the changes and those to the record, all or none. It must be the last step of `open_destination`."""
        new = replace(self.record, revision=uuid4().hex, **record)
        row = pa.RecordBatch.from_pylist(
            [asdict(new) | {"row_counts": json.dumps(new.row_counts)}], _RECORD_SCHEMA
        )
        present = [self.has(each.table.name) for each in changes]

        def prepare() -> None:
            nulls = [self._connection.as_text("null")] * (len(_RECORD_SCHEMA) - 1)
            self._create(self._schema, _RECORD_SCHEMA, f"select '', {', '.join(nulls)}", self.has(RECORD))
            for change, is_there in zip(changes, present, strict=True):
                self._create(change.table, change.schema, None, is_there)

        self.attempt = new.revision
        guard = self._schema, f"revision = {self._connection.literal(self.record.revision)}"
        self._connection.write(
            prepare, guard, [*changes, Change(self._schema, _RECORD_SCHEMA, None, lambda: iter([row]))]
        )
        self.record, self.attempt = new, None

    def _create(self, table: Table, schema: pa.Schema, rows: str | None, is_there: bool) -> None:
        """A table that is there only gains the columns of a later release, so its views and grants stand."""
        if not is_there:
            self._connection.create(table, ", ".join(map(self._connection.declare, schema)), rows)
            return
        present = {each.name.lower() for each in self._connection.fields(table)}
        for column in schema:
            if column.name not in present:
                self._connection.execute(
                    f"alter table {self._connection.sql(table)} add column if not exists {self._connection.declare(column)}"
                )

    def _change(self, name: str, path: Path, delete: str | None, runs: list[str] | None) -> Change:
        schema = pa.schema({each.name: _plain(each.type) for each in pq.read_schema(path)})

        def rows() -> Iterator[pa.RecordBatch]:
            for batch in read_batches(path) if runs != [] else []:
                wanted = (
                    batch
                    if runs is None
                    else batch.filter(pc.is_in(batch["run_id"].fill_null(""), pa.array(runs)))
                )
                yield wanted.cast(schema)

        return Change(self._table(name), schema, delete, rows)

    def _of_runs(self, runs: Iterable[str] | None) -> str:
        return "true" if runs is None else f"{_RUN} in ({', '.join(map(self._connection.literal, runs))})"

    def _table(self, name: str) -> Table:
        return replace(self._schema, name=self._connection.stored_name(name))

    def _sql(self, name: str) -> str:
        return self._connection.sql(self._table(name))


def file_counts_by_run(path: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in read_batches(path, ["run_id"]):
        counts.update(
            {
                each["values"]: each["counts"]
                for each in batch["run_id"].fill_null("").value_counts().to_pylist()
            }
        )
    return counts


def _plain(kind: pa.DataType) -> pa.DataType:
    """One of the five types that every warehouse has. Times are in UTC."""
    tests: list[tuple[Callable[[pa.DataType], bool], pa.DataType]] = [
        (pa.types.is_boolean, pa.bool_()),
        (
            lambda each: pa.types.is_integer(each) or (pa.types.is_decimal(each) and not each.scale),
            pa.int64(),
        ),
        (lambda each: pa.types.is_floating(each) or pa.types.is_decimal(each), pa.float64()),
        (pa.types.is_temporal, TIME),
    ]
    return next((plain for test, plain in tests if test(kind)), pa.string())
