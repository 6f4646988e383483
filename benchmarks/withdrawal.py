"""Course withdrawals from daily usage: one `dbt build` of examples/oulad, judged on eight weeks of 2014.

LANDMARK_DATA=<folder of the public data sets> python benchmarks/withdrawal.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import timed_build
import yaml
from sklearn.metrics import roc_auc_score

HEADER = ["Task", "Test rows", "Positive", "Serves", "AUC (95%)", "Days since the last click", "Target"]

EXAMPLE = timed_build.ROOT / "examples" / "oulad"
TASK = "withdrawal_28d"
# A tuned XGBoost's AUC on the same rows, with each student's activity also measured against classmates'.
TARGET = 0.704
TEST_ROWS, TEST_RATE = 30_250, 0.0217
# The eighth test week's labels mature at this moment, so a build then has those eight weeks and no more.
NOW = "2015-01-19"

# An enrolment without a click has been silent for longer than any other.
SILENCES = """
    with clicks as (
        select distinct customer_id, episode_id, event_time from landmark__events
        where event_type not in ('submission', 'withdrawal')
    )

    select labels.label, coalesce(epoch(labels.as_of - clicks.event_time) / 86400, 1e6) as days
    from (select * from landmark__labels where as_of >= cast($test_from as timestamp) and label is not null) as labels
    asof left join clicks
        on labels.customer_id = clicks.customer_id and labels.episode_id = clicks.episode_id
        and labels.as_of > clicks.event_time
"""


def settings(home: Path) -> dict[str, Any]:
    """The example's own vars. The archive is complete, which a watermark recorded at each midnight says."""
    if "LANDMARK_DATA" not in os.environ:
        sys.exit("Set LANDMARK_DATA to the folder of public data sets; docs/accuracy.md lists its files.")
    source = Path(os.environ["LANDMARK_DATA"]).resolve() / "oulad"
    prepare = [sys.executable, str(EXAMPLE / "prepare.py"), str(source), "--to", str(home / "data")]
    subprocess.run(prepare, check=True, stdout=subprocess.DEVNULL)

    written = yaml.safe_load((EXAMPLE / "dbt_project.yml").read_text())["vars"]
    declared = {name.removeprefix("landmark_"): value for name, value in written.items()}
    for name in ("events", "episodes"):
        declared[name]["from"] = str(home / declared[name]["from"])
    midnights = pd.date_range(end=NOW, periods=3 * 366)
    watermarks = pd.DataFrame(
        {"event_type": "withdrawal", "complete_through": midnights, "recorded_at": midnights}
    )
    watermarks.to_parquet(home / "watermarks.parquet", index=False)
    return declared | {"watermarks": str(home / "watermarks.parquet"), "now": NOW, "studies": []}


def results(home: Path, test_from: str) -> list[list[str]]:
    with duckdb.connect(home / "landmark.duckdb", read_only=True) as connection:
        metrics = connection.sql("from landmark__metrics where split = 'test' and is_served").df()
        test = connection.sql("from landmark__splits where split = 'test'").df().iloc[0]
        silences = connection.execute(SILENCES, {"test_from": test_from}).df()
    rows, rate = int(test["row_count"]), test["positive_count"] / test["row_count"]
    if (rows, len(silences), round(rate, 4)) != (TEST_ROWS, TEST_ROWS, TEST_RATE):
        raise RuntimeError(
            f"The test has {rows:,} rows, {rate:.2%} positive, and the target is for {TEST_ROWS:,} rows, "
            f"{TEST_RATE:.2%} positive. The data must hold the modules AAA, BBB, EEE and GGG, and no others."
        )
    auc = metrics.set_index("metric").loc["roc_auc"]
    return [
        [
            f"oulad `{TASK}`",
            f"{rows:,}",
            f"{rate:.2%}",
            auc["model"],
            f"{auc['value']:.4f} ({auc['lower']:.3f} to {auc['upper']:.3f})",
            f"{roc_auc_score(silences['label'], silences['days']):.3f}",
            f"{TARGET:.3f}",
        ]
    ]


def measure() -> list[list[str]]:
    """The rows of a table under `HEADER`."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        declared = settings(home)
        timed_build.build(home, declared, "landmark__metrics", "landmark__splits")
        return results(home, declared["tasks"][TASK]["test_from"])


def main() -> None:
    for cells in [HEADER, ["---"] * len(HEADER), *measure()]:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
