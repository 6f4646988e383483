"""Operates Landmark night after night in a dbt project of its own, and checks what it stored against what it exported.

LANDMARK_DATA=<folder of the public data sets> python benchmarks/soak.py [--nights 35] [shop ...]

Each night a loader writes the rows that had arrived, and `landmark run` builds prod. Once a week dev is built on half
the customers, and CI's `--empty` runs against prod. A third of the way through, prod's database is deleted.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import accuracy
import duckdb
import pandas as pd
import timed_build
import yaml

KEY = ["task", "customer_id", "episode_id", "as_of"]
PROFILES = {
    "shop": {
        "target": "dev",
        "outputs": {
            name: {"type": "duckdb", "path": f"{name}.duckdb", "threads": 1} for name in ("dev", "prod")
        },
    }
}


@dataclass(frozen=True)
class Shop:
    """`tables` are the queries for each input, which has an `available_at`. `settings` are vars without the prefix."""

    first_night: str
    tables: dict[str, str]
    settings: dict[str, Any]


@dataclass
class Result:
    scores: list[pd.DataFrame] = field(default_factory=list)
    audiences: list[pd.DataFrame] = field(default_factory=list)
    warnings: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    model_count: int = 0


def online_retail(_: Path) -> Shop:
    """Through Easter and two bank holidays. It has no episodes, so a customer's first order opens one."""
    sheets = [(source["from"], source["where"]) for source in accuracy.online_retail(Path())]
    lines = " union all ".join(f"from '{file}' where {where}" for file, where in sheets)
    events = f"""
        select "Customer ID" as customer_id, if(Invoice like 'C%', 'cancellation', 'purchase') as event_type,
            InvoiceDate as event_time, InvoiceDate as available_at, Invoice as order_id, StockCode as item_id,
            Quantity as quantity, Quantity * Price as value
        from ({lines})
    """
    episodes = f"""
        select customer_id, 1 as episode_id, 'welcome' as episode_type, min(event_time) as started_at,
            started_at as available_at
        from ({events}) where event_type = 'purchase' and customer_id is not null group by customer_id
    """
    buyers = {"has": "purchase"}
    tasks = {
        "weekly": {"population": buyers, "label": {"event": "purchase", "horizon_days": 7}},
        "monthly": {
            "every": "month",
            "population": buyers,
            "label": {"absent": "purchase", "horizon_months": 2},
        },
        "returns": {
            "every": "event",
            "from": "2010-11-01",
            "population": {"event": "purchase"},
            "label": {"event": "cancellation", "horizon_days": 14},
        },
        "second_order": {
            "every": "episode",
            "population": {"episode": "welcome"},
            "label": {"event": "purchase", "gap_days": 1, "horizon_days": 30},
        },
    }
    campaigns = {"offer": {"task": "weekly", "top": 300, "frequency_cap": {"contacts": 1, "days": 10}}}
    return Shop(
        "2011-04-04", {"events": events, "episodes": episodes}, {"tasks": tasks, "campaigns": campaigns}
    )


def simulated(folder: Path) -> Shop:
    """The demo's business, exported as a team's files would be."""
    timed_build.build(folder / "demo", {})
    return of_demo(folder / "demo/landmark.duckdb", folder)


def of_demo(database: Path, folder: Path, first_night: str = "2025-06-03", **settings: Any) -> Shop:
    inputs = ["events", "attributes", "episodes", "identities"]
    with duckdb.connect(database, read_only=True) as demo:
        for name in inputs:
            demo.table(f"main_landmark_work.landmark__demo_{name}").to_parquet(
                str(folder / f"demo_{name}.parquet")
            )
    tasks = {
        "weekly": {
            "from": "2024-06-03",
            "population": {"has": "view", "within_days": 182},
            "label": {"event": "purchase", "horizon_days": 7},
        },
        "monthly": {
            "every": "month",
            "population": {"episode": "subscription"},
            "label": {"episode_ends": True, "horizon_months": 1},
        },
        "returns": {
            "every": "event",
            "population": {"event": "purchase"},
            "label": {"event": "return", "horizon_days": 30},
        },
        "mailing": {
            "every": "episode",
            "population": {"episode": "mailing"},
            "label": {"event": "response", "gap_days": 28, "horizon_days": 42},
        },
    }
    offer = {
        "task": "weekly",
        "top": 300,
        "consent": {"consent": "yes"},
        "frequency_cap": {"contacts": 2, "days": 28},
    }
    tables = {name: f"from '{folder / f'demo_{name}.parquet'}'" for name in inputs}
    return Shop(first_night, tables, {"tasks": tasks, "campaigns": {"offer": offer}} | settings)


SHOPS = {"online_retail": online_retail, "simulated": simulated}


def soak(shop: Shop, project: Path, night_count: int) -> Result:
    """Raises at the first stop, or if the history is not what was exported."""
    _write_project(shop, project)
    result, exports = Result(), project / "warehouse/exports"
    for number, now in enumerate(pd.date_range(f"{shop.first_night} 02:30", periods=night_count)):
        for name, table in shop.tables.items():
            duckdb.sql(f"from ({table}) where available_at <= '{now}'").to_parquet(
                str(project / f"{name}.parquet")
            )
        if number == max(night_count // 3, 1):
            (project / "prod.duckdb").unlink()

        started = time.monotonic()
        _run(project, now, "--target=prod")
        result.seconds.append(time.monotonic() - started)
        result.scores.append(pd.read_parquet(exports / "landmark__scores.parquet"))
        result.audiences.append(pd.read_parquet(exports / "landmark__audiences.parquet"))
        result.warnings.update(set(pd.read_parquet(exports / "landmark__alerts.parquet")["kind"]))
        _expect(
            set(result.scores[-1]["task"]) == set(shop.settings["tasks"]), f"a task has no scores on {now}"
        )
        print(
            f"{now:%Y-%m-%d}: {len(result.scores[-1]):,} scores in {result.seconds[-1]:.0f} s",
            file=sys.stderr,
        )

        if number % 7 == 0:
            before = _digest(project / "warehouse")
            _run(project, now, "--target=dev")
            _run(project, now, "--target=prod", "--empty")
            _expect(_digest(project / "warehouse") == before, f"dev or --empty changed prod's files on {now}")
    _compare(result, project, night_count)
    return result


def _write_project(shop: Shop, project: Path) -> None:
    (project / "models").mkdir(parents=True)
    (project / "dbt_packages").mkdir()
    (project / "dbt_packages/landmark").symlink_to(timed_build.ROOT)
    for name in shop.tables:
        half = "{% if target.name == 'dev' %} where hash(customer_id) % 2 = 0 {% endif %}"
        (project / f"models/stg_{name}.sql").write_text(f"select * from '{name}.parquet' {half}")
    settings = {name: f"stg_{name}" for name in shop.tables} | shop.settings
    config = {
        "name": "shop",
        "profile": "shop",
        "flags": {"send_anonymous_usage_stats": False},
        "vars": {f"landmark_{name}": value for name, value in settings.items()},
    }
    (project / "dbt_project.yml").write_text(yaml.safe_dump(config, sort_keys=False))
    (project / "profiles.yml").write_text(yaml.safe_dump(PROFILES))


def _run(project: Path, now: pd.Timestamp, *words: str) -> None:
    ran = subprocess.run(
        [
            Path(sys.executable).with_name("landmark"),
            "run",
            "--",
            *words,
            f'--vars={{landmark_now: "{now}"}}',
        ],
        cwd=project,
        env=os.environ | {"LANDMARK_HOME": "warehouse", "LANDMARK_WEBHOOK_URL": ""},
        capture_output=True,
        text=True,
    )
    _expect(
        ran.returncode == 0,
        f"the build of {now} ({' '.join(words)}) stopped:\n{ran.stdout[-5000:]}{ran.stderr}",
    )


def _digest(home: Path) -> dict[Path, str]:
    files = [*home.glob("exports/**/*"), home / "report.html"]
    return {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()}


def _compare(result: Result, project: Path, night_count: int) -> None:
    with duckdb.connect(project / "prod.duckdb", read_only=True) as prod:
        log, assignments, runs, registry = (
            prod.table(f"landmark__{name}").df()
            for name in ("score_log", "assignment_log", "runs", "registry")
        )
    _expect(len(runs) == night_count, f"{len(runs)} runs are recorded for {night_count} nights")
    result.model_count = int((registry["part"] == "model").sum())
    history = pd.read_parquet(project / "warehouse/exports/landmark__score_history.parquet")
    for stored, exported, key in [
        (log[log["is_first"]], result.scores, KEY),
        (history, result.scores, KEY),
        (log, [each.drop(columns="run_id") for each in result.scores], [*KEY, "model_id", "score"]),
        (assignments, result.audiences, ["campaign_id", *KEY]),
    ]:
        first = pd.concat(exported).drop_duplicates(key)
        columns = [*key, *({"score", "tier", "arm", "model_id", "run_id"} & set(first.columns) - set(key))]
        ours, theirs = (rows[columns].sort_values(key, ignore_index=True) for rows in (stored, first))
        _expect(len(ours) > 0, "nothing was stored")
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, check_exact=True)


def _expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="*", default=list(SHOPS), help=f"any of {', '.join(SHOPS)}")
    parser.add_argument("--nights", type=int, default=35)
    arguments = parser.parse_args()
    print(
        "| Shop | Nights | Stops | Models | Scores | Assignments | Nights with each warning |\n|---|---|---|---|---|---|---|"
    )
    for name in arguments.shops:
        with tempfile.TemporaryDirectory(prefix="landmark-soak-") as folder:
            shop = SHOPS[name](Path(folder))
            result = soak(shop, Path(folder, "shop"), arguments.nights)
        counts = [len(pd.concat(each).drop_duplicates(KEY)) for each in (result.scores, result.audiences)]
        warnings = ", ".join(f"`{kind}` {count}" for kind, count in result.warnings.most_common()) or "none"
        nights = f"{arguments.nights} from {shop.first_night}"
        print(
            f"| {name} | {nights} | 0 | {result.model_count} | {counts[0]:,} | {counts[1]:,} | {warnings} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
