"""Seeded random inputs that are full of ties, late arrivals, corrections and visitors who sign in."""

from datetime import UTC
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

START = pd.Timestamp("2024-01-01")
# Each zone with a time that its clocks skip or repeat that spring. Santiago's go back at midnight.
ZONES = {
    "America/New_York": "2024-03-10 02:30",
    "America/Santiago": "2024-04-06 23:30",
    "Australia/Sydney": "2024-04-07 02:30",
}


def random_inputs(seed, count=1500):
    random = np.random.default_rng(seed)

    def hours(choices, size=count):
        return pd.to_timedelta(random.choice(choices, size), unit="h")

    def some(prefix, kinds, missing, size=count):
        values = pd.Series([f"{prefix}{n}" for n in random.integers(kinds, size=size)], dtype=object)
        return values.where(random.random(size) >= missing, None)

    # Most events fall on or next to midnight, where the snapshots and the ends of windows are.
    events = pd.DataFrame(
        {"event_time": START + hours(range(0, 115 * 24, 24)) + hours([0, 0, 0, 0.25, 0.5, 1, 12, 23.75])}
    )
    events["available_at"] = events.event_time + hours([0, 0, 0, 0, 0, 0.25, 24, 168, 240])
    events["event_type"] = random.choice(["purchase", "view", "return"], count, p=[0.4, 0.5, 0.1])
    events["customer_id"] = some("c", 5, 0.3)
    events["visitor_id"] = some("v", 4, 0).where(events.customer_id.isna(), None)
    events["event_id"] = pd.Series([f"e{n}" for n in range(count)], dtype=object).where(
        random.random(count) < 0.6, None
    )
    events["order_id"], events["item_id"] = some("o", 25, 0.4), some("i", 6, 0)
    events["category"], events["channel"] = some("k", 2, 0.1), random.choice(["web", "it's", "shop"], count)
    events["value"] = np.where(random.random(count) < 0.1, np.nan, random.integers(0, 9999, count) / 100)
    events["margin"], events["quantity"] = (
        random.integers(-500, 500, count) / 100,
        random.integers(1, 4, count),
    )
    events["value"] = events.value.astype("Float64")

    fixes = (
        events.dropna(subset="event_id").sample(300, replace=True, random_state=seed).reset_index(drop=True)
    )
    fixes["available_at"] += hours([24, 48, 168, 500], 300)
    fixes["event_time"] += hours([0, 0, -24, 0.25, 24], 300)
    fixes["value"] = random.integers(0, 9999, 300) / 100
    fixes["customer_id"] = fixes.customer_id.where(random.random(300) < 0.9, "c0")
    fixes["visitor_id"] = fixes.visitor_id.where(fixes.customer_id.isna(), None)
    events = pd.concat([events, fixes.drop_duplicates(["event_id", "available_at"])], ignore_index=True)

    # v1 is a shared device. c4 is merged into c3, whom v2 and then m0 lead to. c1 and m1 end up linked to each other.
    links = [("v0", "c0", 14), ("v1", "c1", 21), ("v1", "c2", 49.01), ("v2", "m0", 30), ("m0", "c4", 42)]
    links += [("c4", "c3", 70), ("m1", "c1", 20), ("c1", "m1", 80)]
    identities = pd.DataFrame(links, columns=["visitor_id", "customer_id", "linked_at"])
    identities["linked_at"] = START + pd.to_timedelta(identities.linked_at, unit="D").dt.round("s")
    identities["available_at"] = identities.linked_at + hours([0, 24, 168], len(links))
    return events, identities


def write_in_zones(warehouse, events, zones=ZONES):
    """Deal the events out to a source of instants and one for each zone, whose times are that zone's clock.

    Some versions are marked as deleted, and filtered. Gives the events as they were meant, in UTC.
    """
    number = events.event_id.str[1:].astype(float).fillna(events.index.to_series()) % (len(zones) + 1)
    sources, meant = [], []
    for source_no, zone in enumerate([None, *zones], 1):
        rows = events[number == source_no - 1].copy()
        rows["order_id"] = rows.order_id.map(f"{source_no}{{}}".format, na_action="ignore").astype(object)
        truth = rows.copy()
        if zone:
            rows.loc[rows.index[rows.event_id.isna()][:3], "event_time"] = pd.Timestamp(ZONES[zone])
            is_unstamped = rows.event_id.isna() & ((rows.index % 2 == 0) | (rows.event_time == ZONES[zone]))
            rows["available_at"] = rows.available_at.mask(is_unstamped)
            truth["event_time"] = rows.event_time.map(
                lambda at, zone=zone: at if _is_date(at) else _latest(at, zone)
            )
            arrived = rows.available_at.fillna(rows.event_time).map(lambda at, zone=zone: _latest(at, zone))
            truth["available_at"] = np.maximum(arrived, truth.event_time)
        truth = truth[truth.event_id.isna() | ~truth.duplicated(["event_id", "available_at"])].copy()
        is_correction = truth.available_at > truth.groupby("event_id").available_at.transform("min")
        truth["is_deleted"] = is_correction & (truth.index % 4 == 0)
        rows = rows.loc[truth.index].assign(is_deleted=truth.is_deleted)
        path = warehouse.write(f"events_{source_no}", rows, is_zoned=not zone).settings.pop(
            f"events_{source_no}"
        )
        sources.append({"from": path, "where": "not is_deleted", "timezone": zone or "UTC"})
        meant.append(truth)
    warehouse.settings["events"] = sources
    return pd.concat(meant)


def _is_date(time):
    return time == time.normalize()


def _latest(time, zone):
    """The last instant that a date or a clock's reading can mean."""
    wall = (time + pd.Timedelta(days=int(_is_date(time)))).to_pydatetime()
    instants = (wall.replace(tzinfo=ZoneInfo(zone), fold=fold).astimezone(UTC) for fold in (0, 1))
    return pd.Timestamp(max(instants).replace(tzinfo=None))
