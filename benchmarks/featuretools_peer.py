# /// script
# requires-python = ">=3.11,<3.12"
# dependencies = ["featuretools", "pandas<3", "pyarrow", "setuptools<81"]
# ///
"""Counts and sums by Featuretools, for speed.py: events.parquet spine.parquet result.parquet days...

Prints its CPU seconds and peak gigabytes.
"""

import resource
import sys
import time

import featuretools as ft
import pandas as pd

events_path, spine_path, result_path, *windows = sys.argv[1:]
started = time.process_time()

events = pd.read_parquet(events_path, columns=["customer_id", "event_time", "value"])
entities = ft.EntitySet()
entities.add_dataframe(events, "events", index="row", make_index=True, time_index="event_time")
entities.normalize_dataframe("events", "customers", "customer_id")
entities.add_last_time_indexes()
features = ft.dfs(
    entityset=entities,
    target_dataframe_name="customers",
    agg_primitives=["count", "sum"],
    trans_primitives=[],
    features_only=True,
)
cutoffs = pd.read_parquet(spine_path).rename(columns={"as_of": "time"})
columns = []
for days in windows:
    matrix = ft.calculate_feature_matrix(
        features,
        entities,
        cutoff_time=cutoffs,
        cutoff_time_in_index=True,
        include_cutoff_time=False,
        training_window=None if days == "all" else f"{days} days",
    )
    suffix = "all" if days == "all" else f"{days}d"
    columns.append(
        matrix.rename(columns={"COUNT(events)": f"count_{suffix}", "SUM(events.value)": f"sum_{suffix}"})
    )
pd.concat(columns, axis=1).fillna(0).rename_axis(["customer_id", "as_of"]).reset_index().to_parquet(
    result_path
)

print(time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
