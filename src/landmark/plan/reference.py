"""Writes the reference page and the editors' schema from the declarations.

Run `python -m landmark.plan.reference` in the repository after changing a key or its description.
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

from landmark.plan.aggregates import AGGREGATES
from landmark.plan.inputs import CONTRACTS, SOURCES, Source
from landmark.plan.schema import Schema, project_schema, settings_schema
from landmark.plan.settings import PREFIX

_INTRODUCTION = """\
# Reference: every var and key

Set these under `vars` in your `dbt_project.yml`. Only `landmark_events` is needed. An unknown var or key is an error
that lists the valid ones.

- Wherever a list is taken, one value may stand alone. Only expectations always need a list.
- Put dates in quotes, and numbers, `true` and `false` without.
- `null` stands for the default. For `landmark_studies`, a role, `predict`, `fields` and the `event` of `indeterminate`,
  it is an empty list, and for `landmark_default_features` it is `false`. A key that narrows who is scored or contacted,
  such as `consent`, may not be left empty.

For completion and checks as you type, give [`landmark.schema.json`](landmark.schema.json) to an editor that runs the YAML
language server, with this as the first line of `dbt_project.yml`:

```yaml
# yaml-language-server: $schema=dbt_packages/landmark/docs/landmark.schema.json
```

This page and the schema are generated from `src/landmark/plan/` by `python -m landmark.plan.reference`.
"""

_KEY_HEADER = ["Key", "Takes", "Default", "Meaning"]


def documents() -> dict[str, str]:
    """The text of each generated file, by its name in `docs/`."""
    return {"reference.md": page(), "landmark.schema.json": json.dumps(project_schema(), indent=2) + "\n"}


def page() -> str:
    schema = settings_schema()
    definitions = schema["$defs"]
    shared = list(Source.fields_by_key())
    of_sources = {kind.__name__: CONTRACTS[name] for name, kind in SOURCES.items()}
    any_source = definitions[next(iter(of_sources))]

    sections = [
        _INTRODUCTION,
        "## Vars\n",
        _table(["Var", *_KEY_HEADER[1:]], _rows(schema, list(schema["properties"]), PREFIX)),
        f"## Source\n\n{Source.__doc__} Every input's sources take these keys.\n",
        _table(_KEY_HEADER, _rows(any_source, shared)),
    ]
    for name in dict.fromkeys(_mentioned(schema, definitions)):
        declaration = definitions[name]
        keys, text = list(declaration["properties"]), _paragraphs(declaration["description"])
        if contract := of_sources.get(name):
            keys = [each for each in keys if each not in shared]
            optional = [column for column in contract.columns if column not in contract.required]
            text += f"\n\nIt needs the columns {_codes(list(contract.required))}"
            text += f", and may have {_codes(optional)}." if optional else "."
            text += " It takes the keys of any [source](#source), and:"
        sections += [
            f"## {_title(name).capitalize()}\n\n{text}\n",
            _table(_KEY_HEADER, _rows(declaration, keys)),
        ]

    aggregates = [
        [f"`{name}`", each.description, "no" if each.is_age else "yes"] for name, each in AGGREGATES.items()
    ]
    sections += [
        "## Aggregates\n\nWhat the `agg` of an [event feature](#event-feature) gives.\n",
        _table(["`agg`", "Gives", "Takes `days`"], aggregates),
    ]
    return "\n".join(sections)


def _mentioned(node: object, definitions: Schema) -> Iterator[str]:
    """The declarations that a schema refers to, each followed by its own parts."""
    if isinstance(node, list):
        for each in node:
            yield from _mentioned(each, definitions)
    elif isinstance(node, dict) and "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        yield name
        yield from _mentioned(definitions[name], definitions)
    elif isinstance(node, dict):
        yield from _mentioned([each for name, each in node.items() if name != "$defs"], definitions)


def _rows(declaration: Schema, keys: list[str], prefix: str = "") -> list[list[str]]:
    entries = {name: declaration["properties"][name] for name in keys}
    required = declaration.get("required", [])
    return [
        [
            f"`{prefix}{name}`",
            _takes(entry),
            "required" if name in required else _default(entry),
            entry["description"],
        ]
        for name, entry in entries.items()
    ]


def _default(entry: Schema) -> str:
    if "x-unset" in entry:
        return entry["x-unset"]
    default = entry.get("default")
    if default in (None, [], {}):
        return "none"
    if isinstance(default, list):
        return f"`[{', '.join(default)}]`"
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


def _takes(entry: Schema) -> str:
    """A type, in words."""
    if "x-kind" in entry:
        return entry["x-kind"]
    if "$ref" in entry:
        title = _title(entry["$ref"].rpartition("/")[2])
        return f"[{title}](#{title.replace(' ', '-')})"
    if "anyOf" in entry:
        return _any_of(entry["anyOf"])
    if "enum" in entry or "const" in entry:
        return _codes(entry.get("enum") or [entry["const"]])
    match entry["type"]:
        case "array":
            return f"list of {_takes(entry['items'])}"
        case "object":
            return f"mapping of names to {_takes(entry['additionalProperties'])}"
        case "number" | "integer" as kind:
            bound = " above 0" if "exclusiveMinimum" in entry else ", 0 or more" if "minimum" in entry else ""
            return ("whole number" if kind == "integer" else "number") + bound
    return {"string": "text", "boolean": "`true` or `false`"}[entry["type"]]


def _any_of(choices: list[Schema]) -> str:
    """Leaves out the spellings that the introduction covers, and numbers and booleans that stand for text."""
    choices = [each for choice in choices for each in choice.get("anyOf", [choice])]
    unsaid = [{"type": "null"}]
    if {"type": "string"} in choices:
        unsaid += [{"type": "number"}, {"type": "boolean"}]
    for choice in choices:
        if "items" in choice:
            unsaid += choice["items"].get("anyOf", [choice["items"]])
    return " or ".join(_takes(choice) for choice in choices if choice not in unsaid)


def _title(class_name: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", " ", class_name).lower()


def _paragraphs(docstring: str) -> str:
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in docstring.split("\n\n"))


def _codes(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("docs"), help="where to write (default: docs)"
    )
    folder = parser.parse_args().folder
    if not folder.is_dir():
        parser.error(f"there is no folder {folder}. Run this in the repository's root, or name a folder.")
    for name, text in documents().items():
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
