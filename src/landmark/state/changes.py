"""Compares a run's inputs with what the last one read. Vanished history or a silent loader is an error."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import pandas as pd
import pyarrow as pa

from landmark.build import Build
from landmark.engines.warehouse import Warehouse
from landmark.plan.gaps import closed_time, occasional_feeds
from landmark.plan.settings import Settings
from landmark.state.arrivals import Arrivals
from landmark.state.runs import Run, how_to_accept, is_accepted, last_run, out_of_order

SCHEMA = pa.schema(dict.fromkeys(["kind", "severity", "subject", "message", "remedy"], pa.string()))

_WEEK = timedelta(weeks=1)
# Losses this small are customers who were erased at the source, or rows that were corrected.
_FEW = 10
_CUSTOMERS_A_WEEK = 2


def compare_inputs(warehouse: Warehouse) -> Iterator[dict[str, str]]:
    """Rows for `landmark__alerts`."""
    build = Build.of(warehouse)
    (clock,) = warehouse.rows("select * from {clock}")
    last = last_run(warehouse)
    # Only a build that would join the history has anything to be measured from.
    if last and (out_of_order(build, clock["now_at"], last) or is_accepted(last, build.settings.accept)):
        last = None
    arrivals = Arrivals.read(warehouse)
    feeds = warehouse.rows("select distinct row_type from {input_counts} as counts where input = 'events'")
    if clock["is_archive"] or is_stale(
        arrivals, [feed["row_type"] for feed in feeds], build.settings, clock["now_at"]
    ):
        yield from _silence(arrivals, clock, last)
    if last:
        for name, loss in _losses(warehouse, last, clock["now_at"] - last["now_at"]):
            yield {
                "kind": "vanished_history",
                "severity": "error",
                "subject": name,
                "message": f"Rows that the build of {last['now_at']:%Y-%m-%d} read have vanished from landmark_{name}: {loss}.",
                "remedy": f"Load the whole history again. If the change was meant, {how_to_accept(last)}",
            }


def is_stale(arrivals: Arrivals, feeds: list[str], settings: Settings, now: datetime) -> bool:
    """Whether events have been silent for too long, not counting the time for which every feed was declared closed."""
    if not arrivals.events:
        return False
    heard_at = arrivals.heard_at()
    watched = set(feeds) - set(occasional_feeds(settings.roles))
    closed = min(
        (closed_time(settings.known_gaps, feed, heard_at, now) for feed in watched), default=timedelta()
    )
    return arrivals.is_silent(now - closed, settings.stale_hours)


def _silence(arrivals: Arrivals, clock: dict[str, Any], last: Run | None) -> Iterator[dict[str, str]]:
    if not arrivals.events:
        return
    message = f"No event has arrived since {arrivals.events[-1]:%Y-%m-%d %H:%M} UTC"
    remedy = (
        "Check the job that loads events. If the data is meant to be old, set landmark_now; "
        "if such pauses are normal, set landmark_stale_hours."
    )
    stops = last is not None and not clock["is_archive"]
    if clock["is_archive"]:
        message += f", so the data is read as an archive, and now is {clock['now_at']:%Y-%m-%d %H:%M}"
    elif last:
        message += ", so scores would take the silence for customers who stayed away"
        first_day = min(arrivals.events[-1] + timedelta(days=1), clock["now_at"])
        closure = f'{{from: "{first_day:%Y-%m-%d}", through: "{clock["now_at"]:%Y-%m-%d}", cause: closure}}'
        remedy += (
            f" If nothing really happened, declare landmark_known_gaps: [{closure}], or {how_to_accept(last)}"
        )
    severity = "error" if stops else "warning"
    yield {
        "kind": "stale_input",
        "severity": severity,
        "subject": "events",
        "message": f"{message}.",
        "remedy": remedy,
    }


def _losses(warehouse: Warehouse, last: Run, elapsed: timedelta) -> Iterator[tuple[str, str]]:
    before = warehouse.frame("select * from {input_log} as log where run_id = $run_id", **last)
    after = warehouse.frame("select * from {input_counts}")
    erased = warehouse.value(
        """
        select coalesce(cast(sum(row_count) as bigint), 0)
        from (select distinct run_id, row_count from {erasures} as erased where erased_at > $run_started_at) as commands
        """,
        **last,
    )
    settings = json.loads(last["settings"])
    for name in ("events", "attributes", "episodes", "identities"):
        # Another filter or mapping is meant to give other rows.
        if _how_read(settings[name]) != _how_read(Build.of(warehouse).settings.with_defaults()[name]):
            continue
        old, new = (counts[counts["input"] == name] for counts in (before, after))
        if before.empty:
            loss = _lost_since_format_1(last, name, int(new["row_count"].sum()))
        else:
            loss = lost(old, new, last["now_at"] - 2 * _WEEK, elapsed, erased)
        if loss:
            yield name, loss


def lost(
    before: pd.DataFrame, after: pd.DataFrame, settled_at: Any, elapsed: timedelta, erased: int = 0
) -> str | None:
    """What one input has lost beyond retention and erasure, in words. The frames are its weekly counts.

    `erased` is the rows that `landmark erase` has removed between them. A source is judged on all its weeks. A type
    is judged on those before `settled_at`, since a young row may still change its type, as an order does its status.
    """
    key = ["source_no", "row_type", "week_at"]
    weeks = before.merge(after, how="outer", on=key, suffixes=("", "_now"))
    counts = ["row_count", "customer_count", "row_count_now", "customer_count_now"]
    weeks[counts] = weeks[counts].fillna(0).astype(int)
    groups = [
        (f"source {number}" if before["source_no"].nunique() > 1 else "it", rows)
        for number, rows in weeks.groupby("source_no")
    ]
    groups += [(f"'{name}'", rows) for name, rows in weeks[weeks["week_at"] < settled_at].groupby("row_type")]
    for name, rows in groups:
        kept = pd.concat(feed[~_has_aged_out(feed, elapsed)] for _, feed in rows.groupby(key[:2]))
        if _is_material(kept.groupby("week_at")[counts].sum(), erased):
            by_week = rows.groupby("week_at")[counts].sum()
            gone = by_week.index[by_week["row_count_now"] < by_week["row_count"]]
            when = (
                f", dated in the weeks from {gone[0]:%Y-%m-%d} to {gone[-1]:%Y-%m-%d}"
                if gone[0].year > 1970
                else ""
            )
            missing = (rows["row_count"] - rows["row_count_now"]).clip(lower=0).sum()
            return f"{name} lacks {missing:,} of {rows['row_count'].sum():,}{when}"
    return None


def _has_aged_out(feed: pd.DataFrame, elapsed: timedelta) -> pd.Series:
    """Rolling retention takes the oldest weeks, about as fast as time passes, or a month of them at once."""
    was, stays = (feed["week_at"][feed[column] > 0] for column in ("row_count", "row_count_now"))
    if was.empty or was.min().year == 1970:
        return pd.Series(False, feed.index)
    edge = was.min() + elapsed + _WEEK + min(5 * _WEEK, (was.max() - was.min()) / 4)
    return feed["week_at"] <= (edge if stays.empty else min(edge, stays.min()))


def _is_material(weeks: pd.DataFrame, erased: int) -> bool:
    """Customers are counted before rows, since one who is erased may have a large share of the rows."""
    customers = (weeks["customer_count"] - weeks["customer_count_now"] - _CUSTOMERS_A_WEEK).clip(lower=0)
    rows = (weeks["row_count"] - weeks["row_count_now"]).clip(lower=0)
    if erased and rows.sum() - erased <= max(_FEW, weeks["row_count"].sum() / 50):
        return False
    return bool(
        customers.sum() > max(_FEW, weeks["customer_count"].sum() / 10)
        or ((customers > _FEW) & (customers > weeks["customer_count"] / 2)).any()
        or rows.sum() > max(_FEW, weeks["row_count"].sum() / 2)
    )


def _lost_since_format_1(last: Run, name: str, row_count: int) -> str | None:
    """Such a run recorded only each source's total."""
    before = sum(source["usable_count"] for source in json.loads(last["sources"]) if source["input"] == name)
    if name == "events" and before - row_count > max(_FEW, before / 2):
        return f"it lacks {before - row_count:,} of {before:,}"
    return None


def _how_read(declared: Any) -> list[dict[str, Any]]:
    """Each source's declaration without its name, which may be that of each night's new file."""
    sources = [] if declared is None else declared if isinstance(declared, list) else [declared]
    return [
        {}
        if isinstance(source, str)
        else {key: source[key] for key in source.keys() - {"from", "connection", "source", "package"}}
        for source in sources
    ]
