"""Ends that claim to have been announced, and were written in afterwards."""

from collections.abc import Iterator

import pandas as pd

from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.verdict import Finding

_DAY = pd.Timedelta(days=1)
# How many ends should still lie ahead before it means something that none does.
_ENOUGH = 7

_ENDS_BY_DAY = """
    select
        cast(cast(least(available_at, started_at) as date) as timestamp) as start_day,
        cast(cast(end_available_at as date) as timestamp) as stated_day,
        cast(cast(ended_at as date) as timestamp) as end_day,
        count(*) as row_count
    from {episodes} as episodes
    where exclusion_reason is null and source_no = $number
    group by 1, 2, 3
"""


def ends_written_later(inputs: TypedInputs) -> Iterator[Finding]:
    """Terms that are fixed at the start reach past the newest start. Ends that are filled in when they happen never do."""
    for source in inputs.sources("episodes"):
        if "end_available_at" not in source.mapped:
            continue
        days = inputs.warehouse.frame(_ENDS_BY_DAY, number=source.number)
        newest = days.start_day.max()
        fixed = days[(days.stated_day <= days.start_day + _DAY) & (days.end_day > days.stated_day + _DAY)]
        if fixed.empty or fixed.end_day.max() > newest + 7 * _DAY:
            continue
        span = max(newest - days.start_day.min(), _DAY)
        expected = (
            (fixed.end_day - fixed.start_day - 7 * _DAY).clip(lower=0 * _DAY) / span * fixed.row_count
        ).sum()
        if expected >= _ENOUGH:
            yield Finding(
                "backdated_ends",
                "error",
                source.var,
                f"{source.place} says of {fixed.row_count.sum():,} ends that they were known at the start, but none lies "
                f"ahead, where about {expected:,.0f} would. They were written in later, and would give the outcome away.",
                "Map end_available_at to when each end became known, or set end_available_at: null under `columns`.",
            )
