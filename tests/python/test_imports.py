"""Packages import one way only, and the statistics need neither dbt nor a database."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import landmark

ROOT = Path(landmark.__file__).parent


def imported_names(path):
    """Those inside functions and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import."
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_packages_import_each_other():
    graph = defaultdict(set)
    for path in ROOT.rglob("*.py"):
        file = path.relative_to(ROOT)
        own = file.parts[0].removesuffix(".py")
        used = {name.split(".")[1] for name in imported_names(path) if name.startswith("landmark.")}
        graph[own] |= used - {own}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("engines") < order.index("plan") < order.index("learning") < order.index("training")


def test_learning_loads_neither_dbt_nor_a_database():
    modules = ", ".join(f"landmark.learning.{path.stem}" for path in ROOT.glob("learning/[a-z]*.py"))
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"dbt", "duckdb", "pyspark", "landmark.engines"} & set(loaded.split())
