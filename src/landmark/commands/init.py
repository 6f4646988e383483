"""Write a dbt project for your exports in the current folder, and say what was assumed. It overwrites nothing."""

import argparse
import os
import re
import sys
import textwrap
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from landmark.commands import bundle
from landmark.commands.changes import changed, read_changes
from landmark.commands.check import read_inputs
from landmark.commands.project import Project
from landmark.connections.inputs import Fetcher
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.errors import Refusal
from landmark.plan.inspections import IN_A_BUILD, inspect
from landmark.plan.tasks import Task
from landmark.plan.verdict import judge_inputs
from landmark.plan.wording import Wording
from landmark.starting.draft import Noted, notes, plain, to_yaml
from landmark.starting.look import Look
from landmark.starting.shapes import Inputs, propose_inputs
from landmark.starting.tasks import propose_tasks

_HEAD = """\
# yaml-language-server: $schema={folder}/docs/landmark.schema.json
# Every key is explained in {folder}/docs/reference.md. After a change, `landmark check` shows how the rows are read.
name: {name}
profile: landmark
flags: {{send_anonymous_usage_stats: false}}

"""
_ZONE = "Times that name no zone are read as UTC. If they are local, name the zone, such as Europe/London."
_IGNORED = [bundle.FOLDER, "dbt_packages", "logs", "target", "warehouse", ".user.yml"]
# Any task will do for reading the rows, as long as it names no event type.
_STAND_IN = {"any": {"population": {"episode": "any"}, "label": {"episode_ends": True, "horizon_days": 1}}}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or a pattern in quotes")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a key of the files' source, such as time_format=day_first or columns.customer_id=Buyer",
    )


def run(arguments: argparse.Namespace) -> int:
    given = read_changes(arguments.set)
    while True:
        try:
            draft, warnings = _propose(arguments.files, given)
            break
        except Refusal as unknown:
            given = changed(given, _ask(unknown))

    files = _project_files(draft)
    _say("Assumed", notes({name: each for name, each in draft.items() if name != "landmark_tasks"}))
    tasks = plain(draft["landmark_tasks"]).items()
    _say(
        "Will predict",
        [f"{name}: {Wording(Task.declared(name, written)).question}" for name, written in tasks],
    )
    _say("Warnings", warnings)
    if taken := [name for name in files if os.path.lexists(name) and name != ".gitignore"]:
        print("\n".join(to_yaml({"vars": draft})), end="\n\n")
        raise Refusal(
            f"this folder has a {taken[0]} already, so nothing was written. Run this in an empty folder. Or add the vars "
            f"above to your dbt_project.yml, and `- {bundle.ENTRY}` to your packages.yml."
        )
    bundle.require_free(Path())
    if Path(".gitignore").exists():
        print(
            f"Your .gitignore is unchanged. It should list {', '.join(_IGNORED)}: warehouse holds customers' data."
        )
    _write(Path(), files)
    print("Wrote dbt_project.yml. Correct in it whatever is wrong above, and then run: landmark run")
    return 0


def _ask(unknown: Refusal) -> dict[str, Any]:
    """Only a terminal is asked."""
    example = re.search(
        r"\b(time_format|decimal_separator|sheet|one_currency): \"?([\w*.]+)", unknown.args[0]
    )
    how = (
        f" Here such a key is given as in: --set {example[1]}={example[2].rstrip('.') or '.'}"
        if example
        else ""
    )
    if sys.stdin.isatty() and sys.stdout.isatty():
        print(f"{unknown}{how}")
        if (
            answer := input("Type the setting as key=value, or nothing to stop: ")
            .removeprefix("--set")
            .strip()
        ):
            return read_changes([answer])
    raise Refusal(f"nothing was written, because {unknown.args[0]}{how}") from None


def _propose(paths: Sequence[str], given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The vars, and the warnings that a build would give. Whatever would stop a build is refused now."""
    with (
        duckdb.connect(config={"autoinstall_known_extensions": False}) as session,
        TemporaryDirectory() as folder,
    ):
        session.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
        session.execute("set temp_directory = ?", [folder])
        warehouse = DuckDBWarehouse(session)
        looks = [Look(warehouse.files, origin, given) for origin in _origins(warehouse, paths, given)]
        draft = _declared(propose_inputs(looks), given)

        _write(Path(folder), _project_files(draft | {"landmark_tasks": _STAND_IN}))
        dbt = Project((f"--project-dir={folder}", f"--profiles-dir={folder}"))
        now = datetime.now(UTC).replace(tzinfo=None)
        inputs = read_inputs(
            warehouse, dbt.macro, dbt.macro("declarations"), now, Fetcher(dbt.profiles, None, print)
        )
        verdict = judge_inputs(inputs.plans, inputs.profile, inputs.settings)
        verdict.add(inspect(inputs, IN_A_BUILD))
        if verdict.problems:
            raise Refusal(verdict.problems[0])
        return draft | {"landmark_tasks": propose_tasks(inputs)}, [str(each) for each in verdict.warnings]


def _origins(warehouse: DuckDBWarehouse, paths: Sequence[str], given: Mapping[str, Any]) -> list[str]:
    """Files with the same columns are one source, if one pattern names just them. It then takes in later exports too."""
    paths = [each if re.search(r"[./\\]", each) else f"./{each}" for each in dict.fromkeys(paths)]
    if len(paths) == 1:
        return paths
    groups: dict[frozenset[str], list[str]] = {}
    for path in paths:
        groups.setdefault(
            frozenset(each.key for each in Look(warehouse.files, path, given).columns), []
        ).append(path)
    origins = []
    for alike in groups.values():
        pattern = f"{os.path.commonprefix(alike).rstrip('0123456789-')}*{Path(alike[0]).suffix}"  # noqa: RUF071
        is_exact = set(map(Path, warehouse.files.list_files(pattern))) == set(map(Path, alike))
        origins += [pattern] if len(alike) > 1 and is_exact else alike
    return origins


def _declared(inputs: Inputs, given: Mapping[str, Any]) -> dict[str, Any]:
    """What the user gave holds for the first source of each file. A further one takes only how the file is written."""
    spelling = {
        key: each
        for key, each in given.items()
        if key not in ("columns", "event_type", "where", "one_currency")
    }
    declared: dict[str, Any] = {}
    for name, sources in inputs.items():
        seen, settled = set(), []
        for source in sources:
            origin = plain(source["from"])
            if name != "events":
                own = spelling
            elif origin in seen:
                own = spelling | {key: given[key] for key in given.keys() & {"one_currency"}}
            else:
                own = dict(given)
            if name == "events" and "where" in given:
                own = own | {"where": _both(source.get("where"), given["where"])}
            seen.add(origin)
            settled.append(changed(source, own))
        declared[f"landmark_{name}"] = settled if len(settled) > 1 else settled[0]
    return declared | ({} if "timezone" in given else {"landmark_timezone": Noted("UTC", _ZONE)})


def _both(proposed: Noted | str | None, given: str) -> Noted | str:
    where = f"{plain(proposed)} and ({given})" if proposed else given
    return Noted(where, proposed.note) if isinstance(proposed, Noted) else where


def _project_files(draft: Mapping[str, Any]) -> dict[str, str]:
    head = _HEAD.format(folder=bundle.FOLDER, name="predictions")
    return {
        "dbt_project.yml": head + "\n".join(["vars:", *to_yaml(draft, "  "), ""]),
        "profiles.yml": (bundle.source() / "profiles.yml").read_text("utf-8"),
        "packages.yml": f"packages:\n  # `landmark run` keeps this equal to the installed release.\n  - {bundle.ENTRY}\n",
        ".gitignore": "".join(f"{each}\n" for each in _IGNORED),
    }


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        if not os.path.lexists(folder / name):
            (folder / name).write_text(text, "utf-8")
    bundle.install(folder)


def _say(title: str, lines: Sequence[str]) -> None:
    if lines:
        print(
            title,
            *(textwrap.fill(line, 110, initial_indent="  - ", subsequent_indent="    ") for line in lines),
            "",
            sep="\n",
        )
