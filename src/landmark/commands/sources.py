"""Print a dbt `sources` file that declares the published tables, for the project that reads them."""

import argparse
import re
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]

from landmark.commands import project
from landmark.commands.project import Project
from landmark.errors import Refusal
from landmark.state.remote import PUBLIC, public_table

add_arguments = project.add_arguments


def run(arguments: argparse.Namespace) -> int:
    dbt = Project.of(arguments)
    if not (declared := dbt.settings.publish):
        raise Refusal(
            "no tables are published. Declare landmark_publish: {connection: <target>, schema: <schema>}."
        )
    database, _, schema = declared.schema_name.rpartition(".")
    source = {
        "name": "landmark",
        "description": "Landmark's predictions. All times are in UTC.",
        **({"database": database} if database else {}),
        "schema": schema,
        "tables": [_table(dbt, name) for name in PUBLIC],
    }
    print("# Made by `landmark sources`. Run it again after upgrading Landmark.")
    print(yaml.safe_dump({"version": 2, "sources": [source]}, sort_keys=False, width=120), end="")
    return 0


def _table(dbt: Project, name: str) -> dict[str, Any]:
    node = dbt.node(name)
    columns = [_described(dbt, each.name, each.description) for each in node.columns.values()]
    table = _described(dbt, public_table(name), node.description) | ({"columns": columns} if columns else {})
    if name == "runs":
        table["config"] = {
            "loaded_at_field": "run_started_at",
            "freshness": {"warn_after": {"count": 36, "period": "hour"}},
        }
    return table


def _described(dbt: Project, name: str, description: str) -> dict[str, Any]:
    """In a target where a model is switched off, dbt leaves its doc blocks unread, and the reading project lacks them."""
    description = re.sub(
        r'{{ doc\("(\w+)"\) }}',
        lambda found: dbt.manifest.docs[f"doc.landmark.{found[1]}"].block_contents,
        description,
    )
    return {"name": name} | ({"description": " ".join(description.split())} if description else {})
