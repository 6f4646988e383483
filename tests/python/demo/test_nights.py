"""The demo's business on later nights: as its page says to run it, and in a project of its own."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soak
from harness import ROOT, Warehouse

pytestmark = pytest.mark.nights


def test_the_commands_of_the_demo_s_page_run_as_written(demo, tmp_path, monkeypatch):
    warehouse = Warehouse(shutil.copytree(demo.home, tmp_path / "home"))
    for name, path in {"LANDMARK_HOME": "", "DBT_TARGET_PATH": "target", "DBT_LOG_PATH": "logs"}.items():
        monkeypatch.setenv(name, str(warehouse.home / path))
    commands = re.findall(r"^dbt .*", (ROOT / "docs/demo.md").read_text(), re.MULTILINE)

    for program, *words in map(shlex.split, commands):
        ran = subprocess.run(
            [Path(sys.executable).with_name(program), *words], cwd=ROOT, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stdout

    assert len(warehouse.query("from landmark__runs")) == len(commands) + 1 > 1
    assert warehouse.query("from landmark__score_history where task = 'purchase_7d'").as_of.nunique() == 2


def test_a_short_soak_crosses_a_month_s_end(demo, tmp_path):
    few = {"default_features": False, "features": {"views": {"event": "view", "agg": "count", "days": [28]}}}
    shop = soak.of_demo(demo.home / "landmark.duckdb", tmp_path, "2025-06-29", studies=[], **few)
    result = soak.soak(shop, tmp_path / "shop", night_count=3)
    months = [scores.query("task == 'monthly'").as_of.max().month for scores in result.scores]
    assert months == [6, 6, 7]
