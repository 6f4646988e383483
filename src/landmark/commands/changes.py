"""Settings that are given on the command line, as in `--set label.horizon_days=14`."""

from collections.abc import Iterable, Mapping
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

from landmark.errors import Refusal


def read_changes(assignments: Iterable[str]) -> dict[str, Any]:
    """A nested mapping. Each value is YAML."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        path, equals, text = assignment.partition("=")
        if not (equals and path.strip()):
            raise Refusal(f"'{assignment}' is no setting. Write it as key=value.")
        try:
            # A star or a percent sign alone would start something else in YAML.
            value: Any = text if text.startswith(("*", "%")) else yaml.safe_load(text)
        except yaml.YAMLError:
            raise Refusal(f"the value in '{assignment}' is not YAML. Put quotes around it.") from None
        for key in reversed(path.strip().split(".")):
            value = {key: value}
        changes = changed(changes, value)
    return changes


def changed(written: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge at any depth, and any other value replaces."""
    merged = dict(written)
    for key, value in changes.items():
        is_nested = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = changed(merged[key], value) if is_nested else value
    return merged
