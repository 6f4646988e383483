"""Run `dbt build`, show its stages and its results, and tell the webhook if dbt dies or a model errors."""

import argparse
import json
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dbt_common.exceptions import DbtBaseException

from landmark.commands.project import Project, home
from landmark.commands.stages import GATE_TEST, Stages
from landmark.errors import Refusal
from landmark.monitoring import webhook
from landmark.monitoring.sent_alerts import kept_in_destination
from landmark.plan.versions import digest
from landmark.state import remote
from landmark.state.ownership import Claimant
from landmark.state.places import backup_in

LAST_LINES = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--verbose", action="store_true", help="show dbt's own log in place of the stages")
    parser.add_argument("dbt_arguments", nargs="*", metavar="-- ARGUMENT", help="passed on to `dbt build`")


def run(arguments: argparse.Namespace) -> int:
    started = time.time()
    project = Project(tuple(arguments.dbt_arguments))
    exit_code, last_words = _refused(project) or _build(arguments)
    job = _Job.of(project)
    if not job.is_trial:
        alerts = (
            _alerts(_failed_nodes(job.results, since=started), exit_code, last_words) if exit_code else []
        )
        # A build that succeeds without publishing, as a backdated one does, says nothing of the nightly job's failures.
        runs = backup_in(job.folder).file("runs")
        is_news = exit_code or (runs.exists() and runs.stat().st_mtime >= started)
        with kept_in_destination(
            _publisher(project) if is_news else None, job.folder, partial(print, file=sys.stderr)
        ):
            deliveries = webhook.notify(alerts, job.folder, job.sender, job.target)
        for words in sorted({delivery.words for delivery in deliveries.values()} - {webhook.NO_WEBHOOK}):
            print(f"Landmark: the build failed. Its alert: {words}.", file=sys.stderr)
    return exit_code if exit_code >= 0 else 128 - exit_code


@dataclass
class _Job:
    """What dbt made of its arguments. Whatever kept dbt from starting leaves the rest at these defaults."""

    folder: Path
    results: Path = Path("target", "run_results.json")
    target: str | None = None
    sender: str = "dbt build"
    is_trial: bool = False

    @classmethod
    def of(cls, dbt: Project) -> "_Job":
        job = cls(home().path)
        with suppress(Refusal, DbtBaseException, OSError):
            flags = dbt.flags
            job.is_trial = bool(flags["empty"] or flags["sample"])
            job.sender += f" of {dataset}" if (dataset := flags["vars"].get("landmark_dataset")) else ""
            job.results = dbt.target_folder / "run_results.json"
            job.target = dbt.profile.target_name
            job.folder = home().folder_of(dbt.profile.target_name) if home().owner() else job.folder
        return job


def _refused(dbt: Project) -> tuple[int, str] | None:
    """In another warehouse's target, dbt would build all but Landmark, and succeed. A faulty profile is dbt's to name."""
    try:
        _ = dbt.profile
    except Refusal:
        return None
    try:
        dbt.require_engine().install_bundle()
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return 2, str(refusal)
    return None


def _publisher(dbt: Project) -> Claimant | None:
    """The target, if it has a destination to remember alerts in. What stopped the build must not stop its alert."""
    with suppress(Refusal, DbtBaseException, OSError):
        if (
            webhook.webhook_address()
            and dbt.claimant
            and not remote.why_not_published(dbt.claimant, dbt.settings.accept)
        ):
            return dbt.claimant
    return None


def _build(arguments: argparse.Namespace) -> tuple[int, str]:
    """dbt's exit code and its last lines. Its output is shown as it comes."""
    # A scheduler's PATH seldom includes the environment that Landmark is installed in.
    dbt = shutil.which("dbt", path=Path(sys.executable).parent) or "dbt"
    lines: deque[str] = deque(maxlen=LAST_LINES)
    stages = None if arguments.verbose else Stages()
    try:
        process = subprocess.Popen(
            [
                dbt,
                "build",
                *(["--log-format=json", "--log-format-file=debug", "--no-use-colors"] if stages else []),
                *arguments.dbt_arguments,
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except OSError as error:
        return 127, str(error)
    # A scheduler's time limit ends dbt too, and is reported like any other death.
    handler = signal.signal(signal.SIGTERM, lambda *_: process.terminate())
    with process:
        for line in process.stdout or []:
            if stages:
                line = stages.show(line)
            else:
                print(line, end="", flush=True)
            if line.strip():
                lines.append(line)
    signal.signal(signal.SIGTERM, handler)
    if stages:
        stages.end(process.returncode)
    return process.returncode, "".join(lines)


def _failed_nodes(results: Path, since: float) -> list[dict[str, str]]:
    """The nodes that failed in this build, as far as dbt lived to record them."""
    try:
        nodes = json.loads(results.read_bytes())["results"] if results.stat().st_mtime >= since else []
    except (OSError, ValueError):
        return []
    return [node for node in nodes if node["status"] in ("error", "fail")]


def _alerts(failed: list[dict[str, str]], exit_code: int, last_words: str) -> list[webhook.Alert]:
    if not failed:
        ending = (
            f"was killed by signal {-exit_code}" if exit_code < 0 else f"ended with exit code {exit_code}"
        )
        return [_alert("dbt", f"dbt {ending}. Its last lines:\n{last_words}")]
    names = [node["unique_id"].split(".")[2] for node in failed]
    is_gated = any(
        name == GATE_TEST and node["status"] == "fail" for name, node in zip(names, failed, strict=True)
    )
    return [
        _alert(name, node["message"] or "It failed.", _cause(node["message"] or ""))
        for name, node in zip(names, failed, strict=True)
        if node["status"] == "error" or not is_gated
    ]


def _cause(message: str) -> str:
    """Tells one kind of failure from another. A word with a digit, such as a count or an id, may differ every night."""
    return digest(re.sub(r"\S*\d\S*", "", message))[:8]


def _alert(subject: str, message: str, cause: str = "") -> webhook.Alert:
    return {
        "alert_id": f"build_failed:{subject}:{cause}".rstrip(":"),
        "severity": "error",
        "subject": subject,
        "message": re.sub(r"\x1b\[[\d;]*m", "", message).strip()[-1_500:],
        "remedy": "Mend the cause (see logs/dbt.log) and run the build again. Stored results are safe.",
    }
