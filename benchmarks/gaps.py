"""Prints the tables of docs/gaps.md: the gaps found in public data as it is, and how many planted ones are found.

LANDMARK_DATA=<folder of the public data sets> python benchmarks/gaps.py [data set ...] [--demo <built database>]

It runs the SQL of the feed models straight in DuckDB. Rows with only a date arrive when their day ends.
"""

import argparse
import os
import sys
from pathlib import Path

import duckdb

from landmark.commands.project import Project
from landmark.plan.gaps import gap_plan
from landmark.plan.roles import EventRoles

ROOT = Path(__file__).parents[1]
TRIALS = 50
# Visits a day of the simulated feeds that have no gap. Each rate gets 20 feeds of five years.
STEADY_RATES = (2, 4, 7, 12, 20, 40)
_STEADY = """
    select (number % 20)::string as feed, false as is_episode, number as customer_id,
        timestamp '2021-01-04' + to_seconds((hash(number, {0}, 'x') % (86400 * 1826))::bigint) as event_time,
        event_time as available_at
    from range({0} * 1826 * 20) as visits (number)
"""

# The feed to cut, and the rows: feed, customer, time and delay in days.
DATA = {
    "online_retail_ii": (
        "purchase",
        """select if(Invoice like 'C%', 'cancellation', 'purchase'), "Customer ID", InvoiceDate, 0
        from read_parquet('{}/year_*.parquet', filename = true, union_by_name = true)
        where "Customer ID" is not null and Price > 0 and Invoice not like 'A%'
            and (InvoiceDate < '2010-12-01' or filename like '%2010_2011.parquet')""",
    ),
    "cdnow": (
        "purchase",
        """select 'purchase', customer_id, strptime(date::string, ['%Y%m%d', '%Y-%m-%d']), 1
        from '{}/cdnow_master.parquet'""",
    ),
    "complete_journey": (
        "purchase",
        "select 'purchase', household_id, transaction_timestamp, 0 from '{}/transactions.parquet'",
    ),
    "tmall_2014": (
        "click",
        """select ['click', 'purchase', 'favourite', 'cart'][type + 1], user_id,
            strptime('2013-' || visit_datetime, '%Y-%m-%d'), 1
        from '{}/events.parquet'""",
    ),
    "oulad": (
        "homepage",
        """select activity_type, id_student,
            make_date(clicks.code_presentation[:4]::int, if(clicks.code_presentation[5] = 'B', 2, 10), 1) + date::int, 1
        from '{0}/studentVle.parquet' as clicks join '{0}/vle.parquet' using (id_site)""",
    ),
    "berka": (
        "transaction",
        "select 'transaction', account_id, strptime(date::string, '%y%m%d'), 1 from '{}/trans_before_loan.parquet'",
    ),
}

# The days cut, and the visits that each count keeps. Where rows have times, half a day is lost from the median hour on.
_HALF = "(visit_count + hash(trial, arrived_by, watch_no, band) % 2) // 2"
CUTS = {
    "Half a day": (1, f"if(middle_watch = 0, {_HALF}, if(watch_no >= middle_watch, 0, visit_count))"),
    "1 day": (1, "0"),
    "3 days": (3, "0"),
    "7 days": (7, "0"),
    "21 days": (21, "0"),
    "Half of 14 days": (14, _HALF),
}


class Rule:
    """The feed models, on one data set's `counts`."""

    def __init__(self) -> None:
        self.database = duckdb.connect(config={"threads": 1})
        self.database.sql(
            "create table stated (event_type text, complete_through timestamp, recorded_at timestamp)"
        )
        project = Project((f"--project-dir={ROOT}", f"--profiles-dir={ROOT}"))
        tables = {
            "arrivals": "arrivals",
            "arrival_hours": "hours",
            "clock": "clock",
            "due_days": "due",
            "input_watermarks": "stated",
        }
        self._counts, self._due, self._missing = (
            project.model_sql(name, tables, {"gaps": gap_plan([], EventRoles().types())})
            for name in ("arrival_hours", "due_days", "missing_days")
        )

    def read(self, arrivals: str) -> None:
        self.database.sql(f"""
            create or replace view arrivals as {arrivals};
            create or replace table counts as {self._counts};
            create or replace table clock as select max(arrived_by) as now_at from counts
        """)

    def judge(self, hours: str) -> None:
        self.database.sql(f"""
            create or replace table hours as {hours};
            create or replace table due as {self._due};
            create or replace table missing as
            select *, date '1970-01-01' + day_no::int as day, year(closed_at) = 9000 as is_open from ({self._missing})
        """)

    def alarms(self) -> list[tuple[object, ...]]:
        self.judge("from counts")
        return self.database.sql("""
            select feed, min(day), count(*), format('{:.0f}%', 100 * sum(visit_count) / sum(usual_count)),
                if(bool_or(is_open), 'open', max(closed_at)::date::string)
            from missing group by feed, gap_no order by 2, 1
        """).fetchall()

    def cost(self, feed: str) -> str:
        """The feed's weeks whose 7-day labels its open gaps would withhold."""
        ((withheld, weeks),) = self.database.sql(f"""
            select count(*) filter (where lost_days > 0.05 * 7), count(*)
            from (
                select sum(lost_days) filter (where is_open) as lost_days
                from due left join missing using (feed, day_no) where feed = '{feed}' group by (day_no + 3) // 7
            )
        """).fetchall()
        return f"{withheld} of {weeks}"

    def hits(self, feed: str, days: int, kept: str) -> int:
        """Each trial is a lone copy of the feed, cut from a day that has rows and lies past its first five weeks."""
        self.database.sql(f"""
            create or replace table trials as
            select row_number() over (order by md5(event_day::string))::string as trial, event_day as cut_from,
                event_day + to_days({days}) as cut_until
            from (select distinct event_day from counts where feed = '{feed}')
            qualify event_day >= min(event_day) over () + interval 35 days
                and event_day < max(event_day) over () - interval 23 days
            order by md5(event_day::string) limit {TRIALS}
        """)
        self.judge(f"""
            select trial as feed, event_day, watch_no, arrived_by,
                if(event_day >= cut_from and event_day < cut_until, {kept}, visit_count) as visit_count
            from counts, trials, (
                select median(watch_no)::int as middle_watch from arrivals, (select hour(event_time) // 3 as watch_no)
                where feed = '{feed}'
            )
            where feed = '{feed}'
        """)
        ((found,),) = self.database.sql("""
            select count(distinct trial) from trials
            join missing on trial = feed and day >= cut_from and day < cut_until and is_open
        """).fetchall()
        return int(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(DATA))
    parser.add_argument("--demo", help="the DuckDB file of a built demo")
    arguments = parser.parse_args()
    if "LANDMARK_DATA" not in os.environ:
        sys.exit("Set LANDMARK_DATA to the folder of public data sets.")

    rule = Rule()
    sets = {
        name: (
            feed,
            f"""select feed, false as is_episode, customer_id, happened::timestamp as event_time,
                event_time + to_days(delay) as available_at
            from ({rows.format(Path(os.environ["LANDMARK_DATA"]) / name)}) as found (feed, customer_id, happened, delay)""",
        )
        for name, (feed, rows) in DATA.items()
        if name in (arguments.names or DATA)
    }
    if arguments.demo:
        rule.database.sql(f"attach '{arguments.demo}' as landmark (read_only)")
        arrivals = "from landmark.main_landmark_work.landmark__arrivals"
        sets |= {"demo": ("purchase", arrivals), "demo, views": ("view", arrivals)}

    alarms = []
    print(f"| Data | Visits a day | Gaps as it is | Still open | Weeks withheld | {' | '.join(CUTS)} |")
    print("|---" * (5 + len(CUTS)) + "|")
    for name, (feed, arrivals) in sets.items():
        rule.read(arrivals)
        found = rule.alarms()
        alarms += [(name, *alarm) for alarm in found]
        ((volume,),) = rule.database.sql(
            f"select median(daily_count)::int from due where feed = '{feed}'"
        ).fetchall()
        cells = [name, volume, len(found), sum(alarm[-1] == "open" for alarm in found), rule.cost(feed)]
        cells += [f"{100 * rule.hits(feed, *cut) // TRIALS}%" for cut in CUTS.values()]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    print("\n| Data | Feed | From | Days | Of the usual volume | Closed |\n|---|---|---|---|---|---|")
    for alarm in alarms:
        print("|", " | ".join(map(str, alarm)), "|")
    print("\n| Steady visits a day | Gaps in 100 simulated years |\n|---|---|")
    for rate in STEADY_RATES:
        rule.read(_STEADY.format(rate))
        print(f"| {rate} | {len(rule.alarms())} |")


if __name__ == "__main__":
    main()
