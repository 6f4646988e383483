"""Bounded samples of the typed inputs, in the shape that `learning.hindsight` examines.

They are not cut at `landmark_now`: a table that was extracted later holds what was known later, whatever
moment the build takes for now.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from landmark.engines.warehouse import Warehouse
from landmark.learning.hindsight import Table
from landmark.learning.hindsight.columns import MIN_ROWS

MAX_ROWS = 6_000
MAX_EVENT_DAYS = 200_000
# Each of a customer's episodes is set against all of that customer's events.
_MAX_EPISODES_EACH = 20

_EPISODES = """
    with versions as (
        select
            *,
            first_value(ended_at) over (
                partition by customer_id, episode_id order by available_at desc, ended_at nulls last
            ) as _ended_at,
            row_number() over (partition by customer_id, episode_id order by available_at, {ties}) as _version_no
        from {{hindsight_episodes}} as episodes
        where exclusion_reason is null and episode_type = $episode_type
    ),

    starts as (
        select *, row_number() over (partition by customer_id order by available_at, episode_id) as _episode_no
        from versions
        where _version_no = 1
    )

    select customer_id, episode_id, available_at, _ended_at as ended_at, {fields}
    from starts
    where _episode_no <= {each}
    order by md5(customer_id), _episode_no
    limit {limit}
"""

_ATTRIBUTES = f"""
    with usable as (
        select customer_id, attribute, value, greatest(valid_from, available_at) as known_at
        from {{attributes}} as attributes
        where exclusion_reason is null
    ),

    sampled as (
        select customer_id from usable group by customer_id order by md5(customer_id) limit {MAX_ROWS}
    ),

    versions as (
        select
            usable.*,
            row_number() over (partition by usable.customer_id, attribute order by known_at, value nulls last) as version_no
        from usable
        inner join sampled on usable.customer_id = sampled.customer_id
    )

    select customer_id, attribute, value, known_at
    from versions
    where version_no = 1
    order by md5(customer_id), attribute
"""

_EVENT_DAYS = """
    with days as (
        select
            events.customer_id,
            {episode_id} as episode_id,
            events.event_type,
            cast(cast(events.event_time as date) as timestamp) as day,
            cast(sum({value}) as double) as value
        from {{events}} as events
        inner join {{hindsight_customers}} as sampled on events.customer_id = sampled.customer_id
        where events.exclusion_reason is null
        group by 1, 2, 3, 4
    )

    select * from days order by md5(customer_id), event_type, day, episode_id nulls first limit {limit}
"""

_NEWEST = """
    select max(moment) from (
        select max(event_time) as moment from {events} as events where exclusion_reason is null
        union all
        select max(available_at) from {episodes} as episodes where exclusion_reason is null
    ) as moments
"""

_COVERAGE = """
    with sampled as (
        select customer_id
        from {events} as events
        where exclusion_reason is null and customer_id is not null
        group by customer_id
        order by md5(customer_id)
        limit 1000
    )

    select cast(count(distinct attributes.customer_id) as double) / greatest(count(distinct sampled.customer_id), 1)
    from sampled
    left join {attributes} as attributes on sampled.customer_id = attributes.customer_id
"""


class Samples:
    """Reads `{events}`, `{attributes}` and `{episodes}`, but no events of the types in `ignored_events`."""

    def __init__(self, warehouse: Warehouse, ignored_events: Collection[str]) -> None:
        self._warehouse = warehouse
        self._ignored_events = list(ignored_events)

    def of_episodes(self, episode_type: str, fields: Sequence[str]) -> Iterator[Table]:
        """One table, unless the episodes are too few or have none of the fields."""
        # A user's column may hold braces or a dollar sign, so its name is kept out of SQL that is expanded.
        aliases = {f"_field_{number}": name for number, name in enumerate(fields)}
        renamed = ", ".join(f"{self._warehouse.quote(name)} as {alias}" for alias, name in aliases.items())
        kept = "customer_id, episode_id, episode_type, available_at, ended_at, exclusion_reason"
        source = self._warehouse.expand("{episodes}")
        self._warehouse.define("hindsight_episodes", f"select {kept}, {renamed} from {source} as episodes")
        ties = ", ".join(f"{alias} nulls last" for alias in aliases)
        sql = _EPISODES.format(fields=", ".join(aliases), ties=ties, each=_MAX_EPISODES_EACH, limit=MAX_ROWS)
        rows = self._warehouse.frame(sql, episode_type=episode_type)
        rows = rows.rename(columns={"available_at": "known_at"})
        if len(rows) < MIN_ROWS or rows[list(aliases)].isna().all(axis=None):
            return
        rows, events = self._with_events(rows)
        rows = rows.sample(frac=1, random_state=0, ignore_index=True)
        # The table may be older than the events, and then its own newest start or end dates it.
        moments = pd.concat([rows["known_at"], rows["ended_at"][rows["ended_at"] <= self._newest]])
        yield Table(rows, rows[list(aliases)].rename(columns=aliases), events, moments.max())

    def of_attributes(self, is_wanted: Callable[[str], bool]) -> Iterator[Table]:
        """One table for each set of attributes that were first known at the same moments."""
        firsts = self._warehouse.frame(_ATTRIBUTES)
        firsts = firsts[firsts["attribute"].isin(filter(is_wanted, firsts["attribute"].unique()))]
        if len(firsts) < MIN_ROWS:
            return
        firsts, events = self._with_events(firsts)
        coverage = self._warehouse.value(_COVERAGE)
        together: dict[int, tuple[pd.DataFrame, dict[str, Any]]] = {}
        for attribute, rows in firsts.groupby("attribute"):
            keys = rows[["customer_id", "known_at"]].reset_index(drop=True)
            fingerprint = int(pd.util.hash_pandas_object(keys).sum())
            together.setdefault(fingerprint, (keys, {}))[1][attribute] = rows["value"].to_numpy()
        for keys, values in together.values():
            if len(keys) >= MIN_ROWS:
                share = coverage * len(keys) / firsts["customer_id"].nunique()
                yield Table(keys, pd.DataFrame(values), events, self._newest, share)

    @cached_property
    def _newest(self) -> datetime:
        return self._warehouse.value(_NEWEST)

    def _with_events(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows and their customers' events. Busy customers fill the cap sooner, and then fewer are kept."""
        customers = pd.Index(rows["customer_id"].unique())
        self._warehouse.define_rows(
            "hindsight_customers", pa.table({"customer_id": pa.array(list(customers), pa.string())})
        )
        # Typed events have only the columns that some source maps.
        present = self._warehouse.arrow("select * from {events} as events limit 0").column_names
        optional = {
            name: f"events.{name}" if name in present else f"cast(null as {kind})"
            for name, kind in [("episode_id", "string"), ("value", "double")]
        }
        events = self._warehouse.frame(_EVENT_DAYS.format(limit=MAX_EVENT_DAYS, **optional))
        if len(events) == MAX_EVENT_DAYS:
            whole = customers[: max(customers.get_loc(events["customer_id"].iloc[-1]), 1)]
            rows = rows[rows["customer_id"].isin(whole)]
        return rows, events[~events["event_type"].isin(self._ignored_events)]
