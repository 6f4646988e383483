"""Runs the SQL that finds gaps in feeds on typed rows, where no model has been built."""

from collections.abc import Callable

from landmark.engines.warehouse import Warehouse
from landmark.plan.gaps import gap_plan
from landmark.plan.settings import Settings
from landmark.plan.verdict import Finding

_ARRIVALS = """
    select event_type as feed, false as is_episode, {who} as customer_id, event_time, available_at
    from {events} as events
    where exclusion_reason is null
        and available_at <= (select now_at from {clock} as clock)
        and cast(event_time as date) in (select event_day from {profile} as profile where input = 'events' and reason is null)
"""
_STATED = """
    select * from {watermarks} as stated
    where exclusion_reason is null and recorded_at <= (select now_at from {clock} as clock)
"""


def find_gaps(warehouse: Warehouse, macro: Callable[..., str], settings: Settings) -> list[Finding]:
    """A warning for each undeclared gap in the events, with the line of YAML that settles it.

    The warehouse has the typed `events` and `watermarks`, their `profile` and the `clock`. `macro` renders one of Landmark's.
    """
    plan = gap_plan(settings.known_gaps, settings.roles)
    has_visitors = "visitor_id" in warehouse.arrow("select * from {events} as events limit 0").column_names
    events = _ARRIVALS.replace(
        "{who}", "coalesce(customer_id, visitor_id)" if has_visitors else "customer_id"
    )
    clock, arrivals, stated = (
        f"(select * from ({warehouse.expand(sql)}) as found)"
        for sql in ("select * from {clock}", events, _STATED)
    )
    hours = warehouse.keep("arrival_hours", macro("arrival_hours", arrivals=arrivals))
    due = warehouse.keep("due_days", macro("due_days", arrival_hours=hours, clock=clock, plan=plan))
    missing = warehouse.keep(
        "missing_days", macro("missing_days", due_days=due, arrival_hours=hours, watermarks=stated, plan=plan)
    )
    warehouse.keep("open_gaps", macro("open_gaps", missing_days=missing, due_days=due))
    gaps = warehouse.rows("select * from {open_gaps} as gaps where not is_declared order by first_day, feed")
    return [Finding("stalled_feed", "warning", gap["feed"], gap["message"], gap["remedy"]) for gap in gaps]
