"""The backup and the public tables in the destination, by which a job can start from an empty folder.

The destination takes a run before the folder does. So it is never behind, and a run that it refuses is no history.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from landmark.build import progress
from landmark.connections.destination import RECORD, Destination, Overtaken, file_counts_by_run
from landmark.errors import Refusal
from landmark.state.backup import Backup
from landmark.state.ownership import Claimant
from landmark.state.places import takes_over
from landmark.state.tables import HISTORY, State

# The exports, less those with a row for each snapshot of the whole history.
PUBLIC = (
    *("scores", "customers", "score_history", "audiences", "task_status", "models", "model_checks", "runs"),
    *("test_scores", "metrics", "lift", "reliability", "periods", "importance", "tiers", "splits", "studies"),
    *(
        "alerts",
        "audit",
        "drift",
        "campaign_results",
        "qini",
        "exclusions",
        "feature_catalog",
        "segments",
        "coverage",
    ),
)
_GROWING = ("score_history", "runs")


def public_table(name: str) -> str:
    return f"landmark__{name}"


def backup_table(name: str) -> str:
    return f"landmark_backup__{name}"


def why_not_published(claimant: Claimant, accept: str | None) -> str | None:
    """None if the target is to publish. What would stop it at the end of the build is refused now."""
    if reason := claimant.stays_out():
        return reason
    with claimant.open() as destination:
        if reason := claimant.yields_to(destination.record, accept):
            return reason
        for table in [*map(public_table, PUBLIC), *map(backup_table, HISTORY)]:
            destination.has(table)
    return None


def restore(destination: Destination, state: State, accept: str | None) -> dict[str, int]:
    """Add to the database the runs that it lacks, and count the rows by table."""
    with TemporaryDirectory(prefix="landmark-") as folder:
        backup = _Downloaded(Path(folder), destination.place)
        for table, schema in HISTORY.items():
            there = destination.counts_by_run(backup_table(table))
            counted = f"select coalesce(run_id, '') as run_id, count(*) as row_count from {{{table}}} as known group by 1"
            here = {row["run_id"]: row["row_count"] for row in state.warehouse.rows(counted)}
            _refuse_damage(destination, table, sum(there.values()), sum(here.values()))
            if table == "runs" and not destination.record.row_counts:
                _refuse_unvouched(destination, there.keys() - here.keys(), accept)
            # All the runs are needed to see a fork.
            lacking = there.keys() if table == "runs" else there.keys() - here.keys()
            if lacking:
                destination.download(
                    backup_table(table), backup.file(table), None if lacking == there.keys() else lacking
                )
            else:
                pq.write_table(schema.empty_table(), backup.file(table))
        destination.refuse_if_changed()
        return backup.restore(state)


def learn_erasures(claimant: Claimant, state: State) -> dict[str, int]:
    """For a target that does not publish, but reads the same sources. It may have no grant there."""
    try:
        with TemporaryDirectory(prefix="landmark-") as folder, claimant.open() as destination:
            backup = Backup(Path(folder))
            if not destination.has(backup_table("erasures")):
                return {}
            destination.download(backup_table("erasures"), backup.file("erasures"))
            return {"erasures": backup.restore_table(state, "erasures")}
    except Refusal as refusal:
        progress(
            f"Customers who were erased from {claimant.declared.place} cannot be kept out of this build. {refusal}"
        )
        return {}


def publish(claimant: Claimant, dataset: str, backup: Mapping[str, Path], public: Mapping[str, Path]) -> bool:
    """Make the destination equal to these files, unless it has a run or an erasure that they lack.

    It says whether the public tables were written, as they are for only one dataset.
    """
    # Another job may have changed only the memory of sent alerts.
    with suppress(Overtaken):
        return _publish(claimant, dataset, backup, public)
    return _publish(claimant, dataset, backup, public)


def _publish(
    claimant: Claimant, dataset: str, backup: Mapping[str, Path], public: Mapping[str, Path]
) -> bool:
    with claimant.open() as destination:
        for table in ("runs", "erasures"):
            if (
                destination.counts_by_run(backup_table(table)).keys()
                - file_counts_by_run(backup[table]).keys()
            ):
                raise Overtaken(destination.place)
        is_public = takes_over(dataset, destination.record.dataset)
        changes = [destination.extending(backup_table(table), path) for table, path in backup.items()]
        for name, path in public.items() if is_public else []:
            changes.append(
                (destination.extending if name in _GROWING else destination.replacing)(
                    public_table(name), path
                )
            )
        destination.commit(
            changes,
            project=claimant.project,
            target=claimant.target,
            dataset=dataset if is_public else destination.record.dataset,
            row_counts={table: pq.read_metadata(path).num_rows for table, path in backup.items()},
        )
    return is_public


class _Downloaded(Backup):
    """The part of the destination's backup that a database lacks."""

    def __init__(self, folder: Path, place: str) -> None:
        super().__init__(folder)
        self._place = place

    def _has_more_rows(self, state: State, table: str) -> bool:
        return True

    def _fork(self, dataset: str) -> Refusal:
        return Refusal(
            f"the database and {self._place} each have builds of the dataset '{dataset}' that the other lacks, so one "
            "key could get two histories. Move the database file and the folder exports/ away to go on with the "
            "published history, or give landmark_publish another schema."
        )


def _refuse_damage(destination: Destination, table: str, there: int, here: int) -> None:
    """A database that has the rows mends the table when it publishes."""
    written = destination.record.row_counts.get(table, there)
    if there != written and here < written:
        destination.refuse_if_changed()
        raise Refusal(
            f"{backup_table(table)} in {destination.place} has {there:,} rows, and Landmark left {written:,} there, so "
            "nothing was built. Put the table back from your warehouse's own backup, or build where the database is "
            "whole. To start a new history, drop the schema."
        )


def _refuse_unvouched(destination: Destination, runs: set[str], accept: str | None) -> None:
    """Without its record, nothing says that a backup is whole."""
    if runs and accept != (token := f"since-{min(runs)[:8]}"):
        raise Refusal(
            f"{destination.place} has a backup but has lost {RECORD}, by which to check it, so nothing was built. Put "
            "that table back, or build where the database is whole. To take the backup as it is, and drop any published "
            f"history that it lacks, build once with --vars '{{landmark_accept: {token}}}'."
        )
