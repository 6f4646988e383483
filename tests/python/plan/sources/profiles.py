"""Rows of the input profile, as the model gives them."""

from datetime import date, datetime, time

import pyarrow as pa

from landmark.plan.profile import PROFILE_SCHEMA

DAY = date(2024, 3, 11)


def counted(row_count, rule=None, reason=None, *, day=DAY, arrival=None, **changes):
    arrival = arrival or day
    return {
        "input": "events",
        "source_no": 1,
        "row_type": "purchase",
        "rule": rule,
        "reason": reason or rule,
        "event_day": day,
        "arrival_day": arrival,
        "is_arrived": True,
        "row_count": row_count,
        "newest_arrival_at": datetime.combine(arrival, time(8)),
    } | changes


def profile_of(*rows):
    return pa.Table.from_pylist(rows, PROFILE_SCHEMA)
