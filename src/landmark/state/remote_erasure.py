"""Erasure in a destination. Its tables are fetched and cleared as a folder's files are, and those that changed go back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow.parquet as pq

from landmark.connections.destination import Destination, Overtaken
from landmark.errors import Refusal
from landmark.state.erasure import purge_files, record
from landmark.state.ownership import Claimant
from landmark.state.places import backup_in
from landmark.state.remote import PUBLIC, backup_table, public_table
from landmark.state.tables import HISTORY


class Destinations:
    """Every schema that the targets declare, whichever of them it belongs to. One that fails does not stop the rest."""

    def __init__(self, claimants: list[Claimant], scratch: Path) -> None:
        self.failures: list[str] = []
        self._mirrors: list[tuple[Claimant, _Mirror]] = []
        by_place = {each.declared.place: each for each in claimants}
        for number, claimant in enumerate(by_place.values()):
            with self._going_on(claimant), claimant.open() as destination:
                if not any(destination.has(public_table(name)) for name in PUBLIC):
                    raise Refusal(
                        "none of Landmark's tables can be seen there. If nothing has been published, there is nothing "
                        "to erase. Otherwise correct landmark_publish, or use a role that may write them."
                    )
                self._mirrors.append((claimant, _Mirror(destination, scratch / str(number))))
        self.folders = [mirror.folder for _, mirror in self._mirrors]

    def clear(self, hashes: set[str], row_count: int, run_id: str, is_dry_run: bool) -> dict[str, int]:
        counts: dict[str, int] = {}
        for claimant, mirror in self._mirrors:
            with self._going_on(claimant):
                found = mirror.by_table(purge_files(mirror.folder, hashes, is_dry_run))
                if not is_dry_run:
                    record(mirror.folder, hashes, row_count, run_id)
                    with claimant.open() as destination:
                        mirror.send_back(destination, list(found))
                counts |= {f"{table} in {mirror.place}": count for table, count in found.items()}
        return counts

    @contextmanager
    def _going_on(self, claimant: Claimant) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.failures.append(
                f"Nothing was erased from {claimant.declared.place}. Mend this, and erase again.\n{refusal}"
            )


class _Mirror:
    """All of the destination's tables as the files of a target's folder, where an erasure can work on them."""

    def __init__(self, destination: Destination, folder: Path) -> None:
        self.folder, self.place, self._revision = folder, destination.place, destination.record.revision
        self._files = {
            public_table(name): folder / "exports" / f"{public_table(name)}.parquet" for name in PUBLIC
        }
        self._files |= {backup_table(table): backup_in(folder).file(table) for table in HISTORY}
        for table, path in self._files.items():
            if destination.has(table):
                destination.download(table, path)
        destination.refuse_if_changed()
        self._first_rows = {
            table: pq.read_metadata(path).num_rows for table, path in self._files.items() if path.exists()
        }

    def by_table(self, counts: Mapping[str, int]) -> dict[str, int]:
        """Counts by the path of a file, as counts by the table that it stands for."""
        return {table: counts[str(path)] for table, path in self._files.items() if counts.get(str(path))}

    def send_back(self, destination: Destination, tables: list[str]) -> None:
        """Replace the `tables`, and the erasures, by the files as they now are."""
        if destination.record.revision != self._revision:
            raise Overtaken(self.place)
        changed = {table: self._files[table] for table in [*tables, backup_table("erasures")]}
        # By the difference, so that damage to the backup is still seen afterwards.
        row_counts = dict(destination.record.row_counts)
        for name in HISTORY:
            if (table := backup_table(name)) in changed:
                gained = pq.read_metadata(changed[table]).num_rows - self._first_rows.get(table, 0)
                row_counts[name] = row_counts.get(name, 0) + gained
        destination.commit(
            [destination.replacing(table, path) for table, path in changed.items()], row_counts=row_counts
        )
