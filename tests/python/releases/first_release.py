"""A small simulated home, as the first release (commit a04828a, format version 1) wrote it.

Never write format_1.tar.xz again: every later release must open these very bytes. It was made by running this file
with that commit's `src` and `tests/python` on PYTHONPATH.
"""

import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Warehouse

ARCHIVE = Path(__file__).with_name("format_1.tar.xz")
START = pd.Timestamp("2024-01-01")
# The second night retrains. The last is stopped by an error, though that release recorded its run.
NIGHTS = ["2024-04-22 06:00:00", "2024-05-27 06:00:00"]
FAILED_NIGHT = "2024-06-10 06:00:00"

SETTINGS = {
    **{
        name: {"from": f"{{{{ env_var('LANDMARK_HOME') }}}}/{name}.parquet"}
        for name in ("events", "attributes")
    },
    "tasks": {
        "buys": {"population": {"has": "purchase"}, "label": {"event": "purchase", "horizon_days": 7}},
        "returns": {
            "every": "event",
            "population": {"event": "purchase"},
            "label": {"event": "return", "horizon_days": 10},
        },
    },
    "features": {
        "dear": {"event": "purchase", "agg": "count", "days": [28], "where": {"value": {"min": 50}}}
    },
    "campaigns": {"offer": {"task": "buys", "top": 20, "holdout": 0.25, "consent": {"consent": "yes"}}},
    "studies": [],
    "audit_cutoffs": 1,
}


def unpack(folder):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return Warehouse(folder, **SETTINGS)


def _write_inputs(home):
    random = np.random.default_rng(1)
    customers = np.array([f"c{number:02}" for number in range(60)])
    buyers = customers.repeat(random.poisson(random.gamma(2, 8, len(customers))))
    times = START + pd.to_timedelta(random.integers(0, 170 * 86400, len(buyers)), unit="s")
    purchases = pd.DataFrame({"customer_id": buyers, "event_type": "purchase", "event_time": times})
    purchases["value"] = random.integers(5, 100, len(buyers)).astype(float)
    returns = purchases[random.random(len(buyers)) < purchases["value"] / 200]
    returns = returns.assign(event_type="return", event_time=returns["event_time"] + pd.Timedelta(days=1))
    pd.concat([purchases, returns]).to_parquet(home / "events.parquet", index=False)
    consent = random.choice(["yes", "no"], len(customers), p=[0.8, 0.2])
    attributes = {"customer_id": customers, "attribute": "consent", "value": consent, "valid_from": START}
    pd.DataFrame(attributes).to_parquet(home / "attributes.parquet", index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        warehouse = Warehouse(folder, **SETTINGS)
        _write_inputs(warehouse.home)
        for night in NIGHTS:
            warehouse.build(now=night)
        never = {"type": "expect_column_values_to_be_null", "column": "value", "severity": "error"}
        assert not warehouse.dbt("build", now=FAILED_NIGHT, expectations={"events": [never]}).success
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for name in ["events.parquet", "attributes.parquet", "landmark.duckdb", "exports"]:
                archive.add(warehouse.home / name, name)
