"""Run `dbt build`, and tell the webhook if dbt dies or a model errors. For schedulers."""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from pathlib import Path

from landmark.monitoring import webhook

# When this test fails, the build has already sent the alerts that stopped it.
GATE_TEST = "landmark__has_no_error_alerts"
LAST_LINES = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dbt_arguments", nargs="*", metavar="-- ARGUMENT", help="passed on to `dbt build`")


def run(arguments: argparse.Namespace) -> int:
    started = time.time()
    exit_code, last_words = _build(arguments.dbt_arguments)
    failed = _failed_nodes(_results_path(arguments.dbt_arguments), since=started)
    alerts = _alerts(failed, exit_code, last_words) if exit_code else []
    deliveries = webhook.notify(alerts, Path(os.environ.get("LANDMARK_HOME", "warehouse")), "dbt build")
    for delivery in sorted(set(deliveries.values())):
        print(f"Landmark: the build failed. Its alert: {delivery}.", file=sys.stderr)
    return exit_code if exit_code >= 0 else 128 - exit_code


def _build(dbt_arguments: list[str]) -> tuple[int, str]:
    """dbt's exit code and its last lines. Its output is shown as it comes."""
    # A scheduler's PATH seldom includes the environment that Landmark is installed in.
    dbt = shutil.which("dbt", path=Path(sys.executable).parent) or "dbt"
    lines: deque[str] = deque(maxlen=LAST_LINES)
    try:
        process = subprocess.Popen(
            [dbt, "build", *dbt_arguments],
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
            print(line, end="", flush=True)
            if line.strip():
                lines.append(line)
    signal.signal(signal.SIGTERM, handler)
    return process.returncode, "".join(lines)


def _results_path(dbt_arguments: list[str]) -> Path:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--project-dir", default=os.environ.get("DBT_PROJECT_DIR", "."))
    parser.add_argument("--target-path", default=os.environ.get("DBT_TARGET_PATH", "target"))
    places, _ = parser.parse_known_args(dbt_arguments)
    return Path(places.project_dir, places.target_path, "run_results.json")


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
        _alert(name, node["message"] or "It failed.")
        for name, node in zip(names, failed, strict=True)
        if node["status"] == "error" or not is_gated
    ]


def _alert(subject: str, message: str) -> webhook.Alert:
    return {
        "alert_id": f"build_failed:{subject}",
        "severity": "error",
        "subject": subject,
        "message": re.sub(r"\x1b\[[\d;]*m", "", message).strip()[-1_500:],
        "remedy": "Mend the cause (see logs/dbt.log) and run the build again. Stored results are safe.",
    }
