"""Proposed vars, in which any value may carry a note, and their YAML with the notes as comments."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

_WIDTH = 110


@dataclass(frozen=True)
class Noted:
    """`note` says what was assumed. A value that `is_off` is written as a comment, for the user to switch on."""

    value: Any
    note: str
    is_off: bool = False


def plain(draft: Any) -> Any:
    """The vars that its YAML declares."""
    if isinstance(draft, Noted):
        return plain(draft.value)
    if isinstance(draft, Mapping):
        return {
            key: plain(each) for key, each in draft.items() if not (isinstance(each, Noted) and each.is_off)
        }
    return [plain(each) for each in draft] if isinstance(draft, list) else draft


def notes(draft: Any) -> list[str]:
    if isinstance(draft, Noted):
        return [] if draft.is_off else [draft.note, *notes(draft.value)]
    parts = draft.values() if isinstance(draft, Mapping) else draft if isinstance(draft, list) else []
    return list(dict.fromkeys(note for part in parts for note in notes(part)))


def to_yaml(draft: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """Its lines. A value that is short and has no notes takes one."""
    for key, entry in draft.items():
        value = entry.value if isinstance(entry, Noted) else entry
        if isinstance(entry, Noted):
            # Wrapping also turns any line break in a column's name into a space.
            words = " ".join(re.sub(r"[^\w -~]", " ", entry.note).split())
            yield from textwrap.wrap(
                words, _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# "
            )
        margin = f"{indent}# " if isinstance(entry, Noted) and entry.is_off else indent
        line = f"{margin}{_flow(key)}: {_flow(plain(value))}"
        if isinstance(value, list) and any(isinstance(each, Mapping) for each in value):
            yield f"{margin}{_flow(key)}:"
            for each in value:
                first, *rest = to_yaml(each, f"{margin}    ")
                yield from [f"{margin}  - {first.lstrip()}", *rest]
        elif isinstance(value, Mapping) and (
            notes(value) or len(line) > _WIDTH or value.keys() & {"label", "from"}
        ):
            yield f"{margin}{_flow(key)}:"
            yield from to_yaml(value, f"{margin}  ")
        else:
            yield line


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    is_bare = (
        isinstance(value, str)
        and re.fullmatch(r"[A-Za-z][\w ()./*-]*", value)
        and yaml.safe_load(value) == value
    )
    return value if is_bare else json.dumps(value, ensure_ascii=not str(value).isprintable())
