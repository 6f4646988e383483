"""Shows dbt's stream of events as a few stages, and ends with the results or with what stopped the build."""

import json
import re
import shutil
import sys
import textwrap
import time
from typing import Any, NamedTuple

from landmark.errors import without_frames

# When this test fails, the build has already shown and sent the alerts that stopped it.
GATE_TEST = "landmark__has_no_error_alerts"
_OWN_PREFIX = re.compile("^Landmark( adapter)?: ")


class _Stage(NamedTuple):
    """The lines of a stage that `is_passing` only say how far it has got."""

    title: str
    is_passing: bool = False


# By the model that opens each. Every one of these depends on the one before.
_STAGES = {
    "landmark__settings": _Stage("Reading the inputs"),
    "landmark__spine_size": _Stage("Building features and labels", True),
    "landmark__time_travel": _Stage("Checking for leaks", True),
    "landmark__training": _Stage("Training", True),
    "landmark__predictions": _Stage("Scoring", True),
    "landmark__alerts": _Stage("Writing the alerts and the report"),
    "landmark__exports": _Stage("Publishing"),
}


class Stages:
    """On a terminal the last line shows the step in hand, and is written over."""

    def __init__(self) -> None:
        self._stage, self._step = _Stage("Starting dbt"), ""
        self._started = time.monotonic()
        self._ending: list[str] = []
        self._failures: list[str] = []
        self._print(self._stage.title)

    def show(self, line: str) -> str:
        """Take one line of dbt's output, and give its words."""
        try:
            event = json.loads(line)
            info, data = event["info"], event.get("data", {})
        except (ValueError, KeyError, TypeError):
            self._print(line.rstrip("\n"))
            return line
        self._take(info["name"], info["level"], info["msg"], data)
        return f"{info['msg']}\n"

    def end(self, exit_code: int) -> None:
        seconds = f"{time.monotonic() - self._started:.0f} s"
        if exit_code:
            closing = f"The build stopped after {seconds}. dbt's whole log is in logs/dbt.log."
            closing += " The scores are as they were last published." * (not self._ending)
        else:
            closing = f"Done in {seconds}." + " Nothing was published." * (not self._ending)
        self._print("\n".join(["", *self._ending, *dict.fromkeys(self._failures), closing]))

    def _take(self, name: str, level: str, message: str, data: dict[str, Any]) -> None:
        node = data.get("node_info", {}).get("node_name", "")
        if name == "LogStartLine":
            if node in _STAGES:
                self._stage = _STAGES[node]
                self._print(f"[{list(_STAGES).index(node) + 1}/{len(_STAGES)}] {self._stage.title}")
            self._step = f"step {data.get('index')} of {data.get('total')}"
            self._status(node)
        elif name in ("AdapterEventInfo", "JinjaLogInfo") and _OWN_PREFIX.match(message):
            words = _OWN_PREFIX.sub("", message)
            if words.startswith("Results"):
                # The alerts have just been shown, with their remedies.
                self._ending += [line for line in words.split("\n") if not line.startswith("Warning (")]
            elif self._stage.is_passing:
                self._status(words)
            else:
                self._print(textwrap.indent(words, "      "))
        elif level == "error" and not name.startswith(
            ("Log", "NodeFinished", "GenericException", "CatchableException")
        ):
            self._failures.append(_failure(name, node, message))
        elif level == "warn" and not (
            node.startswith("landmark__") or name.startswith("Log") or _OWN_PREFIX.match(message)
        ):
            self._print(textwrap.indent(message, "      "))

    def _status(self, words: str) -> None:
        if sys.stdout.isatty():
            line = f"      {self._step}, {time.monotonic() - self._started:.0f} s: {' '.join(words.split())}"
            print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", flush=True)

    def _print(self, text: str) -> None:
        print("\r\x1b[K" * sys.stdout.isatty() + text, flush=True)


def _failure(name: str, node: str, message: str) -> str:
    if node == GATE_TEST:
        return "An error alert, shown above, stopped the publication. The last scores stand."
    if name == "RunResultFailure" and node.startswith("landmark__") and " in model " in message:
        return ""
    return without_frames(message)
