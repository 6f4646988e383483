"""The first step of a run: find this target's folder, and bring its history up to date from the backup."""

import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from landmark.build import SCRATCH_VARIABLE, profiles_of, progress, read_settings
from landmark.engines.duckdb.database import warehouses_in
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import settled
from landmark.state import erasure, remote
from landmark.state.ownership import Claimant
from landmark.state.places import OWNER_FILE, Home, backup_in
from landmark.state.runs import how_to_accept, is_accepted
from landmark.state.tables import State


def open_run(
    warehouse: Warehouse, tables: Mapping[str, str], work: Mapping[str, str], is_trial: bool = False
) -> list[dict[str, Any]]:
    """The row of `landmark__build`. `work` has the relations of the work schema, by name. A trial gets no folder."""
    (invocation,) = warehouse.rows("select * from {settings}")
    settings = read_settings(invocation["declarations"])
    invocation |= {"dataset": settings.dataset, "accept": settings.accept}
    state, home = State(warehouse, tables), Home(Path(invocation["home"]))
    claimant = None
    if settings.publish:
        claimant = Claimant(
            settings.publish, profiles_of(invocation), invocation["project"], invocation["target"]
        )
    state.create()
    if is_trial:
        return [invocation]
    if SCRATCH_VARIABLE in os.environ:
        # Nothing in the home may change, but whoever was erased stays out. Files go beside the copy's own profile.
        _keep_erased_from_copy(state, home, work, claimant)
        return [invocation | {"folder": invocation["profiles_dir"]}]
    try:
        folder = _settle_folder(state, home, invocation)
        with settled(folder / "exports"):
            added = backup_in(folder).restore(state)
    except OSError as error:
        raise Refusal(f"{home.path} cannot be written: {error}. Mend it, or set LANDMARK_HOME.") from None
    _drop_moved_tables(state, work)
    if folder != home.path:
        progress(f"{home.path} belongs to another target, so this one's files are in {folder}.")

    if added.get("runs"):
        progress(
            f"The database lacked {added['runs']:,} published builds. Restored them from {backup_in(folder).folder}."
        )
    fetched: dict[str, int] = {}
    if claimant:
        invocation["not_published"] = remote.why_not_published(claimant, settings.accept)
        if invocation["not_published"]:
            fetched = remote.learn_erasures(claimant, state)
        else:
            with claimant.open() as destination:
                fetched = remote.restore(destination, state, settings.accept)
        if fetched.get("runs"):
            progress(f"Restored {fetched['runs']:,} published builds from {claimant.declared.place}.")
    erasure.keep_erased(state, home, has_new_rows=any([*added.values(), *fetched.values()]))
    if fetched.get("erasures"):
        with settled(folder / "exports"):
            erasure.purge_folder(state, folder)
    return [invocation | {"folder": str(folder)}]


def _keep_erased_from_copy(
    state: State, home: Home, work: Mapping[str, str], claimant: Claimant | None
) -> None:
    """A copy may keep the inputs as its last build read them, so an erasure that is news to it is applied to those too."""
    count = "select count(*) from {erasures}"
    known = state.warehouse.value(count)
    if claimant:
        remote.learn_erasures(claimant, state)
    erasure.keep_erased(state, home, has_new_rows=False)
    if state.warehouse.value(count) > known:
        tables = erasure.landmark_tables(state.warehouse, [*work.values(), *state.tables.values()])
        erasure.purge_tables(state.warehouse, tables)


def _drop_moved_tables(state: State, work: Mapping[str, str]) -> None:
    """A database of format 1 has them beside the history, where they would go stale with customers' rows in them."""
    schema = state.tables["runs"].rpartition(".")[0]
    for name, kind in state.warehouse.relations_in(schema).items():
        if name in work and work[name].rpartition(".")[0] != schema:
            state.warehouse.execute(f"drop {kind} {schema}.{name}")


def _settle_folder(state: State, home: Home, invocation: dict[str, Any]) -> Path:
    target, owner = invocation["target"], home.owner()
    for last in state.warehouse.rows("select * from {runs} as runs order by run_started_at desc limit 1"):
        if last["location"] == invocation["location"] and last["target"] != target:
            _refuse_shared_tables(last, invocation)
            owner = target if owner == last["target"] else owner
    if owner is None and _is_first_owner(state, home, invocation):
        owner = target
    if owner == target and (home.owner() != target or not (home.path / OWNER_FILE).exists()):
        home.give_to(target)
    return home.folder_of(target)


def _refuse_shared_tables(last: dict[str, Any], invocation: dict[str, Any]) -> None:
    if not is_accepted(last, invocation["accept"]):
        raise Refusal(
            f"this database and schema hold the history of the target '{last['target']}', so nothing was built. "
            f"Give '{invocation['target']}' a path or a schema of its own. If the target was only renamed, "
            f"{how_to_accept(last)}"
        )


def _is_first_owner(state: State, home: Home, invocation: dict[str, Any]) -> bool:
    """A backup of format 1 does not say whose it is. It belongs to the target whose database has its last run."""
    backup = backup_in(home.path)
    if not (saved := backup.runs()):
        return True
    last_id = saved[-1]["run_id"]
    known = {run["run_id"] for run in state.warehouse.rows("select run_id from {runs} as runs")}
    if last_id in known or not _has_other_targets(invocation):
        return True
    if known or any(_has_run(each, last_id) for each in chain([state.warehouse], warehouses_in(home.path))):
        return False
    raise Refusal(
        f"{backup.folder} does not say which target wrote it, and the database of '{invocation['target']}' lacks "
        f"its builds. Write that target's name in {home.path / OWNER_FILE}, and build again."
    )


def _has_other_targets(invocation: dict[str, Any]) -> bool:
    types = profiles_of(invocation).types()
    return list(types.values()).count(types.get(invocation["target"])) != 1


def _has_run(warehouse: Warehouse, run_id: str) -> bool:
    for table, name in warehouse.stored_tables().items():
        if name.endswith(".landmark__runs"):
            warehouse.define("other_runs", f"select * from {table}")
            if warehouse.rows(
                "select run_id from {other_runs} as runs where run_id = $run_id", run_id=run_id
            ):
                return True
    return False
