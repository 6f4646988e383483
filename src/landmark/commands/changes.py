"""Settings that are given on the command line, as in `--set label.horizon_days=14`."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

from landmark.errors import Refusal


def read_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """A nested mapping."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        path, equals, text = assignment.partition("=")
        if not (equals and path.strip()):
            raise Refusal(f"'{assignment}' is no setting. Write it as key=value.")
        value = _value(text.strip())
        for key in reversed(path.strip().split(".")):
            value = {key: value}
        changes = changed(changes, value)
    return changes


def _value(text: str) -> Any:
    """Text as it stands, unless it is a list, a mapping, one quoted text, a plain number, true, false or null."""
    if not re.fullmatch(r"""(?s)[\[{].*|'[^']*'|"[^"]*"|true|false|null|-?(0|[1-9]\d*)(\.\d+)?""", text):
        return text
    try:
        # A date stays text, as it is when dbt hands it over.
        return json.loads(json.dumps(yaml.safe_load(text), default=str))
    except yaml.YAMLError:
        raise Refusal(
            f"{text} starts as a list or a mapping, but is not YAML. Correct it, or put it in quotes."
        ) from None


def changed(written: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge at any depth, and any other value replaces."""
    merged = dict(written)
    for key, value in changes.items():
        is_nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = changed(merged[key], value) if is_nested else value
    return merged
