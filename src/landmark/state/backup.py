"""The history as Parquet files, and the one way by which it enters a database.

A run is history once the backup has it. A publication writes the backup and then restores from it, so a
database that is lost, old, or was killed at any point is only one that has more runs to catch up on.
"""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.errors import Refusal
from landmark.state.tables import FORMAT_VERSION, HISTORY, State

_SINCE_FORMAT = dict.fromkeys(["erasures", "link_log", "refusal_log", "input_log"], 2)


class Backup:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def file(self, table: str) -> Path:
        return self.folder / f"landmark__{table}.parquet"

    def exists(self) -> bool:
        """Erasures alone are no history: they may be recorded before anything is published."""
        return any(self.file(table).exists() for table in HISTORY if table != "erasures")

    def runs(self) -> list[dict[str, Any]]:
        """Oldest first."""
        if not self.exists():
            return []
        wanted = ["run_id", "dataset", "run_started_at", "format_version", "target"]
        present = [name for name in wanted if name in self._describe("runs").schema.names]
        try:
            runs = pq.read_table(self.file("runs"), columns=present, partitioning=None)
        except (OSError, pa.ArrowException) as error:
            raise self._damaged("runs", error) from None
        return runs.sort_by("run_started_at").to_pylist()

    def restore(self, state: State) -> dict[str, int]:
        """Add the rows of the runs that each table lacks, and count them. Repeating it adds nothing."""
        saved = self.runs()
        known = state.warehouse.rows("select run_id, dataset, format_version from {runs}")
        if any(run["format_version"] > FORMAT_VERSION for run in saved + known):
            raise Refusal("a later release wrote this history. Upgrade Landmark.")
        missing = _lacking(saved, known)
        if forked := {run["dataset"] for run in missing} & {run["dataset"] for run in _lacking(known, saved)}:
            raise self._fork(min(forked))

        # The erasures are read in any case, since they come between runs.
        newest_format = max((run["format_version"] for run in saved), default=0)
        tables = [
            table
            for table in HISTORY
            if (self.file(table).exists() or newest_format >= _SINCE_FORMAT.get(table, 1))
            and (missing or table == "erasures" or self._has_more_rows(state, table))
        ]
        with state.warehouse.transaction():
            return {table: self.restore_table(state, table) for table in tables}

    def restore_table(self, state: State, table: str) -> int:
        described = self._describe(table)
        if not described.num_rows:
            return 0
        unseen = (
            f"from {{saved}} as saved where run_id not in (select distinct run_id from {{{table}}} as known)"
        )
        columns = state.select(HISTORY[table], described.schema.names)
        try:
            state.warehouse.read_parquet("saved", self.file(table))
            if row_count := state.warehouse.value(f"select count(*) {unseen}"):
                state.warehouse.append(state.tables[table], f"select {columns} {unseen}")
        except (
            Exception
        ) as error:  # Each engine has errors of its own, for a bad file and for a full disk alike.
            self._read_through(table)
            raise Refusal(f"{state.tables[table]} could not be written: {str(error)[:300]}") from None
        return row_count

    def _read_through(self, table: str) -> None:
        try:
            for _ in pq.ParquetFile(self.file(table)).iter_batches():
                pass
        except (OSError, pa.ArrowException) as error:
            raise self._damaged(table, error) from None

    def _has_more_rows(self, state: State, table: str) -> bool:
        """Than the database's table. A backup that cannot be read is written afresh from a database that has rows."""
        row_count = state.warehouse.value(f"select count(*) from {{{table}}} as stored_rows")
        try:
            return bool(pq.read_metadata(self.file(table)).num_rows > row_count)
        except (OSError, pa.ArrowException):
            return not row_count

    def _describe(self, table: str) -> pq.FileMetaData:
        try:
            return pq.read_metadata(self.file(table))
        except (OSError, pa.ArrowException) as error:
            raise self._damaged(table, error) from None

    def _damaged(self, table: str, error: Exception) -> Refusal:
        return Refusal(
            f"the backup {self.file(table)} could not be restored, so nothing was built. Put back a good copy of "
            f"{self.folder}. If the database is whole, or to start a new history, move that folder away instead: "
            f"the next build writes a new backup. The cause: {str(error)[:300]}"
        )

    def _fork(self, dataset: str) -> Refusal:
        return Refusal(
            f"the database and the backup in {self.folder} each have builds of the dataset '{dataset}' that "
            "the other lacks, so one key could get two histories. Move the database file away to go on with the "
            "backup's history, or move that folder away to go on with the database's."
        )


def _lacking(runs: list[dict[str, Any]], others: list[dict[str, Any]]) -> list[dict[str, Any]]:
    ids = {run["run_id"] for run in others}
    return [run for run in runs if run["run_id"] not in ids]
