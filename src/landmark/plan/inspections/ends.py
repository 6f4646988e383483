"""Ends that claim to have been announced, and were written in afterwards."""

from collections.abc import Iterator

import pandas as pd

from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.verdict import Finding

_DAY = pd.Timedelta(days=1)
_SLACK, _RECENT = 2 * _DAY, 180 * _DAY
# How many ends should still lie ahead before it means something that none does.
_ENOUGH = 7

_ENDS_BY_DAY = """
    select
        cast(cast(least(available_at, started_at) as date) as timestamp) as start_day,
        cast(cast(end_available_at as date) as timestamp) as stated_day,
        cast(cast(ended_at as date) as timestamp) as end_day,
        is_only_row,
        count(*) as row_count
    from (
        select *, count(*) over (partition by customer_id, episode_id) = 1 as is_only_row from {episodes} as episodes
        where exclusion_reason is null and source_no = $number
    ) as usable
    group by 1, 2, 3, 4
"""


def ends_written_later(inputs: TypedInputs) -> Iterator[Finding]:
    """If ends are known ahead, some lie ahead now. Otherwise training sees notices that scoring never will."""
    for source in inputs.sources("episodes"):
        if "end_available_at" not in source.mapped:
            continue
        days = inputs.warehouse.frame(_ENDS_BY_DAY, number=source.number)
        newest = pd.concat([days.start_day, days.stated_day]).max()
        announced = days[days.end_day > days.stated_day + _SLACK]
        if announced.empty or announced.end_day.max() > newest + _SLACK:
            continue
        recent = announced[announced.stated_day > newest - _RECENT]
        expected = ((recent.end_day - recent.stated_day - _SLACK) / _RECENT * recent.row_count).sum()
        # A notice with no end is a surer sign, unless it is a later row that withdraws one.
        is_waiting = (days.stated_day > newest - _RECENT) & days.end_day.isna() & days.is_only_row
        if expected >= _ENOUGH or (is_waiting.any() and expected >= 1):
            yield Finding(
                "backdated_ends",
                "error",
                source.var,
                f"{source.place} says of {announced.row_count.sum():,} ends that they were known ahead, but none lies "
                f"ahead now, where about {expected:,.0f} would. Training would see notices that scoring cannot.",
                "Map ended_at so that it holds the ends that are due, and end_available_at to when each became known. "
                "Or set end_available_at: null under `columns`.",
            )
