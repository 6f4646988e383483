"""The rows of `landmark__input_profile`: the typed rows counted by source, type, reason, day and day of arrival.

Whatever is said about the inputs as a whole comes from here, so that the rows themselves are scanned once.
"""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa

from landmark.plan.sources import InputPlan, SourcePlan

PROFILE_SCHEMA = pa.schema(
    {
        "input": pa.string(),
        "source_no": pa.int64(),
        "row_type": pa.string(),
        "rule": pa.string(),
        "reason": pa.string(),
        "event_day": pa.date32(),
        "arrival_day": pa.date32(),
        "is_arrived": pa.bool_(),
        "row_count": pa.int64(),
        "newest_arrival_at": pa.timestamp("us"),
        "example_row": pa.string(),
    }
)
SUMMARY_SCHEMA = pa.schema(
    {
        "input": pa.string(),
        "source": pa.string(),
        "row_count": pa.int64(),
        "usable_count": pa.int64(),
        "newest_arrival_at": pa.timestamp("us"),
    }
)


def read_profile(profile: pd.DataFrame | pa.Table) -> pd.DataFrame:
    """The profile with the same types whichever engine gave it, and even where a column is all NULL."""
    table = pa.table(profile).select(PROFILE_SCHEMA.names).cast(PROFILE_SCHEMA)
    # A faulty row's day may lie beyond the year 9999, which Python's dates cannot hold.
    return table.to_pandas(date_as_object=False, ignore_metadata=True)


def rows_of(profile: pd.DataFrame, source: SourcePlan) -> pd.DataFrame:
    return profile[(profile.input == source.input) & (profile.source_no == source.number)]


def usable(profile: pd.DataFrame) -> pd.DataFrame:
    return profile[profile.rule.isna()]


def summarize_inputs(plans: Iterable[InputPlan], profile: pd.DataFrame | pa.Table) -> list[dict[str, Any]]:
    """The rows of `landmark__input_summary`: one for each source that has any rows."""
    profile = read_profile(profile)
    summary = []
    for source in (source for plan in plans for source in plan.sources):
        rows = rows_of(profile, source)
        if rows.empty:
            continue
        arrived = rows[rows.is_arrived]
        newest = usable(arrived).newest_arrival_at.max()
        summary.append(
            {
                "input": source.input,
                "source": source.label,
                "row_count": int(arrived.row_count.sum()),
                "usable_count": int(usable(arrived).row_count.sum()),
                "newest_arrival_at": None if pd.isna(newest) else newest.to_pydatetime(),
            }
        )
    return summary
