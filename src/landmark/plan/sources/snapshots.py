"""The columns that `dbt snapshot` adds to a table, and whose clock their times are on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pytz  # type: ignore[import-untyped, unused-ignore]

from landmark.errors import Refusal
from landmark.plan.inputs import Source
from landmark.plan.sources.columns import Column

# A snapshot's `snapshot_meta_column_names`: dbt's name for a column, to the project's or to None.
MetaColumns = Mapping[str, str | None]


def renamed_columns(found: Sequence[Column], names: MetaColumns) -> dict[Column, Column]:
    """Each of dbt's columns that the project has renamed, and the same under dbt's name."""
    standard = {own.lower(): name for name, own in names.items() if own and own != name}
    return {
        column: replace(column, name=name, alias=name)
        for column in found
        if (name := standard.get(column.name.lower()))
    }


def stamp_rivals(source: Source, columns: Sequence[Column], mapped: Mapping[str, Column]) -> list[str] | None:
    """The columns that `dbt_valid_from` may be a copy of, or None where the source's zone holds for all its times.

    Under the `timestamp` strategy it is such a copy, in the source's zone. Under `check`, and for a deletion, it is
    the time of the snapshot's run.
    """
    if source.has_own_zone or "valid_from" not in mapped or mapped["valid_from"].alias != "dbt_valid_from":
        return None
    return [each.name for each in columns if each.family == "time" and not each.alias.startswith("dbt_")]


def stamp_zone(source: Source, zone: str | None) -> str | None:
    """That of another warehouse, in which dbt ran the snapshot. None stands for the engine's own session."""
    if zone and zone not in pytz.all_timezones_set:
        raise Refusal(
            f"{source.place} is a dbt snapshot, stamped in its server's zone '{zone}', which is no zone's name. "
            "Give the source a `timezone`."
        )
    return zone
