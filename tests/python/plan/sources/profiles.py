"""Rows of the input profile and of the typed events, as the models give them."""

from datetime import date, datetime, time

import pyarrow as pa

from landmark.plan.profile import PROFILE_SCHEMA

DAY = date(2024, 3, 11)

# Three usable events, and then one that is stray, one that is left out and one that arrives after 10 April.
TYPED_EVENTS = """
select
    customer_id, event_type, is_availability_assumed, exclusion_reason,
    cast(happened as timestamp) as event_time, cast(arrived as timestamp) as available_at
from (values
    ('A', 'purchase', '2024-01-01 00:00:00', '2024-02-20 01:00:00', false, null),
    ('B', 'purchase', '2024-04-09 21:59:00', '2024-04-10 00:00:00', false, null),
    ('A', 'complaint', '2024-03-11 00:00:00', '2024-03-11 00:00:00', true, null),
    ('C', 'purchase', '2004-01-01 00:00:00', '2004-01-01 00:00:00', true, null),
    ('C', 'purchase', '2024-03-11 00:00:00', '2024-03-11 00:00:00', true, 'negative purchase'),
    ('C', 'purchase', '2024-04-09 00:00:00', '2024-04-10 00:00:01', false, null)
) as typed (customer_id, event_type, happened, arrived, is_availability_assumed, exclusion_reason)
"""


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
