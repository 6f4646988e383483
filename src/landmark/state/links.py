"""Which visitor was ever whose, as hashes. A source often forgets a customer before `landmark erase` is run.

An id that events give both as a customer and as a visitor is somebody in their own right, as happens where both
are numbered from 1. No link leads to it. One that they give only as a customer is an account that was merged, and
goes with the person. `landmark__erased_ids` keeps to the same rule.
"""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.engines.warehouse import Warehouse


def define_current(warehouse: Warehouse, relations: list[str], events: str) -> None:
    """Let SQL say `{current_links}` for the pairs of ids in the relations."""
    pairs = " union ".join(f"select visitor_id, customer_id from {each} as linked" for each in relations)
    is_visitor = (
        f"exists (select 1 from {events} as visits where visits.visitor_id = pairs.visitor_id)"
        if events in relations
        else "false"
    )
    # Some trackers give a device as its own customer until somebody signs in.
    is_own = "events.customer_id is distinct from events.visitor_id" if events in relations else "true"
    warehouse.define(
        "current_links",
        warehouse.expand(
            f"""
            select {warehouse.sha256("visitor_id")} as visitor_hash, {warehouse.sha256("customer_id")} as customer_hash
            from ({pairs}) as pairs
            where visitor_id != customer_id
                and not (
                    exists (select 1 from {events} as events where events.customer_id = pairs.visitor_id and {is_own})
                    and {is_visitor}
                )
            """
        ),
    )


def current(warehouse: Warehouse, identities: str, events: str) -> list[pa.Table]:
    """The links in two tables of the last build, which may not have published."""
    built = [table for table in (identities, events) if "visitor_id" in warehouse.columns(table)]
    if not built or not warehouse.columns(events):
        return []
    define_current(warehouse, built, events)
    return [warehouse.arrow("select * from {current_links}")]


def logged(files: Iterable[Path]) -> list[pa.Table]:
    return [pq.read_table(file, partitioning=None) for file in files if file.exists()]


def customers(warehouse: Warehouse, events: str, current_links: list[pa.Table]) -> set[str]:
    """The hash of each customer who is linked to nobody now. One may have been logged as a visitor before they came."""
    if not warehouse.columns(events):
        return set()
    warehouse.define("events", f"select distinct customer_id from {events} where customer_id is not null")
    found = warehouse.arrow(f"select {warehouse.sha256('customer_id')} as id_hash from {{events}} as events")
    return set(found["id_hash"].to_pylist()).difference(
        *(each["visitor_hash"].to_pylist() for each in current_links)
    )


def visitors_of(people: set[str], links: list[pa.Table], others: Iterable[str]) -> set[str]:
    """The hashes that the links lead to, and on from there, but for those of `others`."""
    frames, barred = [each.to_pandas() for each in links], people.union(others)
    found: set[str] = set()
    newest = people
    while newest:
        linked = (frame["visitor_hash"][frame["customer_hash"].isin(newest)] for frame in frames)
        newest = set().union(*linked) - found - barred
        found |= newest
    return found
