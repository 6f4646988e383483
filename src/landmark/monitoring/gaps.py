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


def find_gaps(warehouse: Warehouse, model_sql: Callable[..., str], settings: Settings) -> list[Finding]:
    """A warning for each undeclared gap in the events, with the line of YAML that settles it.

    The warehouse has the typed `events` and `watermarks`, their `profile` and the `clock`.
    """
    plan = {"gaps": gap_plan(settings.known_gaps, settings.roles)}
    has_visitors = "visitor_id" in warehouse.arrow("select * from {events} as events limit 0").column_names
    events = _ARRIVALS.replace(
        "{who}", "coalesce(customer_id, visitor_id)" if has_visitors else "customer_id"
    )
    given = {"clock": "select * from {clock}", "arrivals": events, "input_watermarks": _STATED}
    relations = {name: f"(select * from ({warehouse.expand(sql)}) as found)" for name, sql in given.items()}
    for name in ("arrival_hours", "due_days", "missing_days", "open_gaps"):
        relations[name] = warehouse.keep(name, model_sql(name, relations, plan))
    gaps = warehouse.rows("select * from {open_gaps} as gaps where not is_declared order by first_day, feed")
    return [Finding("stalled_feed", "warning", gap["feed"], gap["message"], gap["remedy"]) for gap in gaps]
