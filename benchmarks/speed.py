"""Prints the table of docs/speed.md: Landmark beside its peers and its first release, on the same Parquet input.

python benchmarks/speed.py [measure ...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import simulated_events
from simulated_events import END
from sklearn.metrics import roc_auc_score
from timed_build import ROOT, Cost, build, first_release, process, query

WINDOWS: list[Any] = [7, 30, 90, 180, "all"]
COLUMNS = [
    (agg, days, f"{agg}_{days}{'d' * (days != 'all')}") for agg in ("count", "sum") for days in WINDOWS
]
COUNTS_AND_SUMS = {
    "default_features": False,
    "features": {agg: {"event": "purchase", "agg": agg, "days": WINDOWS} for agg in ("count", "sum")},
}
LABEL = {"event": "purchase", "horizon_days": 7}
HALF_YEAR = {"purchase_7d": {"from": str(END - timedelta(weeks=25)), "label": LABEL}}


def features(home: Path, events: Path, **settings: Any) -> Cost:
    settings = COUNTS_AND_SUMS | {"events": str(events), "now": str(END)} | settings
    return build(home, settings, "landmark__features")


def range_join(events: Path) -> str:
    within = {days: f"filter (where event_time >= as_of - interval {days} days)" for days in WINDOWS} | {
        "all": ""
    }
    aggregates = [f"coalesce({agg}(value) {within[days]}, 0) as {name}" for agg, days, name in COLUMNS]
    return f"""
        create table features as
        with customers as (
            select customer_id, min(greatest(event_time + to_microseconds(1), available_at)) as seen_at
            from '{events}' group by customer_id
        ),
        spine as (
            select customer_id, as_of
            from customers join generate_series(timestamp '{simulated_events.START}', timestamp '{END}', interval 7 days)
                as mondays (as_of) on as_of >= seen_at
        )
        select spine.customer_id, as_of, {", ".join(aggregates)}
        from spine join '{events}' as events
            on spine.customer_id = events.customer_id and event_time < as_of and available_at <= as_of
        group by spine.customer_id, as_of
    """


def check_agreement(home: Path, peer: str, attach: Path | None = None) -> None:
    differs = " or ".join(
        f"not coalesce(abs(ours.{name} - theirs.{name}) < 1e-3, false)" for _, _, name in COLUMNS
    )
    with duckdb.connect(home / "landmark.duckdb", read_only=True) as connection:
        if attach:
            connection.execute(f"attach '{attach}' as peer (read_only)")
        ((rows, differing),) = connection.execute(f"""
            select count(*), count(*) filter (where {differs})
            from landmark__features as ours full join {peer} as theirs using (customer_id, as_of)
        """).fetchall()
    if differing or not rows:
        sys.exit(f"{differing} of {rows} rows differ from the peer's.")


def slowest(cost: Cost, count: int = 5) -> str:
    names = sorted(cost.steps, key=cost.steps.__getitem__, reverse=True)[:count]
    return ", ".join(f"{name.removeprefix('landmark__')} {cost.steps[name] / cost.cpu:.0%}" for name in names)


def versus(ours: Cost, theirs: Cost) -> str:
    steps = f"; {slowest(ours)}" if len(ours.steps) > 1 else ""
    return (
        f"{theirs.wall / ours.wall:.2f} times as fast, and {theirs.cpu / ours.cpu:.2f} in CPU time "
        f"({ours} against {theirs}){steps}"
    )


def median(costs: Iterable[Cost]) -> Cost:
    ranked = sorted(costs, key=lambda cost: cost.wall)
    return ranked[len(ranked) // 2]


def arrived_by(everything: Path, now: datetime) -> dict[str, Any]:
    """The settings of the night of `now`, with the file as it stood then."""
    arrived = everything.with_name("arrived.parquet")
    duckdb.sql(f"from '{everything}' where available_at <= '{now}'").write_parquet(str(arrived))
    return {"events": str(arrived), "now": str(now), "tasks": HALF_YEAR}


def repeated_night(home: Path, settings: dict[str, Any], root: Path = ROOT) -> Cost:
    """The median of three runs of one night. It is parsed beforehand, since no var changes between real nights."""
    process(home, settings, "dbt", "parse", root=root)
    before = Path(shutil.copytree(home, f"{home}_before"))
    costs = []
    for _ in range(3):
        shutil.rmtree(home)
        shutil.copytree(before, home)
        costs.append(process(home, settings, "dbt", "build", root=root))
    shutil.rmtree(before)
    return median(costs)


def against_range_join(folder: Path) -> Iterator[str]:
    for count, customers in [(2_000_000, 20_000), (4_000_000, 4_000)]:
        events = simulated_events.purchases(folder, count, customers)
        home, peer = folder / f"join_{count}", folder / f"peer_{count}.duckdb"
        ours = median(features(home.with_name(home.name + again), events) for again in ("", "_2", "_3"))
        theirs = query(peer, range_join(events))
        check_agreement(home, "peer.features", peer)
        yield f"Range join, {count // customers:,} events a customer | {versus(ours, theirs)}"


def against_featuretools(folder: Path) -> Iterator[str]:
    if "LANDMARK_DATA" not in os.environ:
        yield "Featuretools | skipped: LANDMARK_DATA is unset"
        return
    events, spine, result = (folder / f"retail_{name}.parquet" for name in ("events", "spine", "result"))
    years = Path(os.environ["LANDMARK_DATA"]) / "online_retail_ii"
    duckdb.sql(f"""
        select cast("Customer ID" as string) as customer_id, 'purchase' as event_type, InvoiceDate as event_time,
            round(Quantity * Price, 4) as value
        from read_parquet('{years}/*.parquet', filename = true)
        where customer_id is not null and Quantity > 0 and Price > 0
            and (filename like '%2011.parquet' or InvoiceDate < '2010-12-01')
    """).write_parquet(str(events))
    home = folder / "retail"
    ours = features(home, events, now="2011-12-10")
    with duckdb.connect(home / "landmark.duckdb", read_only=True) as connection:
        connection.sql("select customer_id, as_of from landmark__spine").write_parquet(str(spine))
    uv = shutil.which("uv") or ROOT / ".bootstrap/bin/uv"
    command = [uv, "run", "--quiet", Path(__file__).with_name("featuretools_peer.py"), events, spine, result]
    output = subprocess.check_output(
        [*command, *map(str, WINDOWS)], env=os.environ | {"PYTHONWARNINGS": "ignore"}
    )
    cpu = float(output.split()[0])
    check_agreement(home, f"'{result}'")
    yield f"Featuretools, Online Retail II | {cpu / ours.cpu:.1f} times as fast in CPU time ({ours} against {cpu:.1f} CPU s)"


def ten_times(folder: Path) -> Iterator[str]:
    small, large = (
        features(folder / f"scale_{count}", simulated_events.purchases(folder, count, count // 100))
        for count in (1_000_000, 10_000_000)
    )
    yield (
        f"Ten times the events and customers | {large.cpu / small.cpu:.1f} times the CPU time ({small} to {large})"
    )


def heavy_customer(folder: Path) -> Iterator[str]:
    label = {"event": "return", "horizon_days": 30}
    tasks = {"returned": {"every": "event", "population": {"event": "purchase"}, "label": label}}
    for count in (60_000, 250_000, 1_000_000):
        settings = {
            "events": str(simulated_events.wholesaler(folder, count)),
            "now": str(END),
            "tasks": tasks,
        }
        cost = build(folder / f"heavy_{count}", settings, "landmark__time_travel")
        yield f"One customer with {count:,} lines, through time travel | {cost}; {slowest(cost)}"


def small_night(folder: Path) -> Iterator[str]:
    everything, costs = simulated_events.shop(folder, 300_000, 3_000), []
    for root in (ROOT, first_release(folder)):
        home = folder / f"small_{root.name}"
        process(home, arrived_by(everything, END - timedelta(1)), "dbt", "build", root=root)
        costs.append(repeated_night(home, arrived_by(everything, END), root))
    yield f"A night that adds a snapshot for 3,000 customers, whole process | {versus(*costs)}"


def year_of_history(folder: Path) -> Iterator[str]:
    """The first night's run and scores are copied to each of the 364 days before it, as daily scoring would leave them."""
    everything, home = simulated_events.shop(folder, 300_000, 3_000), folder / "aged"
    first = arrived_by(everything, END - timedelta(2))
    process(home, first, "dbt", "build")
    young = Path(shutil.copytree(home, folder / "young"))
    moved = {
        "runs": ["run_started_at", "now_at"],
        "score_log": ["as_of", "recorded_at"],
        "input_log": ["recorded_at"],
    }
    with duckdb.connect(home / "landmark.duckdb") as connection:
        for table, times in moved.items():
            earlier = ", ".join(f"{name} - to_days(back) as {name}" for name in times)
            connection.execute(f"""
                insert into landmark__{table}
                select * exclude (back) replace (run_id || '-' || back as run_id, {earlier})
                from landmark__{table}, range(1, 365) as days (back)
            """)
    costs = []
    for each in (home, young):
        process(each, arrived_by(everything, END - timedelta(1)), "dbt", "build")
        costs.append(repeated_night(each, arrived_by(everything, END)))
    aged, fresh = costs
    yield f"That night after a year of nightly scores | {aged.wall / fresh.wall:.2f} times the time ({aged} against {fresh})"


def trying(folder: Path) -> Iterator[str]:
    """Both sides parse the project afresh, as they must after an edit."""
    edited = {"purchase_7d": HALF_YEAR["purchase_7d"] | {"label": LABEL | {"horizon_days": 14}}}
    shop = {"events": str(simulated_events.shop(folder, 300_000, 3_000)), "now": str(END)}
    for title, home, settings, after in [
        (
            "one task and 3,000 customers",
            folder / "one",
            shop | {"tasks": HALF_YEAR},
            shop | {"tasks": edited},
        ),
        (
            "the demo's nine tasks",
            folder / "demo",
            {},
            {"features": {"carts": {"event": "cart", "agg": "count", "days": [5]}}},
        ),
    ]:
        full = process(home, settings, "dbt", "build")
        tried = process(home, after, "landmark", "try", "purchase_7d")
        yield f"`landmark try` against a full build, {title} | {versus(tried, full)}"


def large_night(folder: Path) -> Iterator[str]:
    """The fixed cost is that of the same night on 20,000 events."""
    small, everything = (simulated_events.shop(folder, count, count // 100) for count in (20_000, 10_000_000))
    home = folder / "large_night"
    _, fixed = (build(folder / "fixed", arrived_by(small, END - timedelta(days))) for days in (1, 0))
    first, night = (build(home, arrived_by(everything, END - timedelta(days))) for days in (1, 0))
    yield (
        f"A night that adds a snapshot on 10 million events | {night.cpu / first.cpu:.2f} of the first build's CPU time, "
        f"{(night.cpu - fixed.cpu) / (first.cpu - fixed.cpu):.2f} net of the fixed {fixed.cpu:.1f} CPU s, and "
        f"{night.wall / first.wall:.2f} of its wall time ({night} against {first}); {slowest(night, 14)}"
    )
    edited = {"purchase_7d": HALF_YEAR["purchase_7d"] | {"label": LABEL | {"horizon_days": 14}}}
    tried = process(home, arrived_by(everything, END) | {"tasks": edited}, "landmark", "try")
    yield f"`landmark try` against that first build | {versus(tried, first)}"


def many_tasks(folder: Path) -> Iterator[str]:
    outcomes = ["purchase", *(f"type_{number}" for number in range(19))]
    settings = {
        "events": str(simulated_events.many_types(folder, 150_000, 1_500, 150)),
        "now": str(END),
        "tasks": {
            f"{each}_7d": HALF_YEAR["purchase_7d"] | {"label": LABEL | {"event": each}} for each in outcomes
        },
    }
    ours, theirs = (
        build(folder / f"many_{root.name}", settings, root=root) for root in (ROOT, first_release(folder))
    )
    yield f"20 tasks and 150 event types | {versus(ours, theirs)}"


def training_cap(folder: Path) -> Iterator[str]:
    """Built as of an earlier day, each model scores the same rows, whose outcomes none has seen."""
    events = simulated_events.shop(folder, 10_000_000, 100_000)
    settings = {
        "events": str(events),
        "now": str(END - timedelta(weeks=1)),
        "tasks": HALF_YEAR,
        "studies": [],
    }
    for cap in (10**9, 2_000_000, 200_000):
        own = {"max_training_rows": cap, "dataset": f"cap_{cap}"}
        cost = build(folder / "cap", settings | own, "landmark__predictions")
        with duckdb.connect(folder / "cap/landmark.duckdb", read_only=True) as connection:
            ((share,),) = connection.sql("select sample_rate from landmark__models").fetchall()
            scored = connection.sql(f"""
                select score, exists (
                    from '{events}' as events
                    where events.customer_id = scores.customer_id and event_type = 'purchase'
                        and event_time >= as_of and event_time < as_of + interval 7 days
                ) as label
                from main_landmark_work.landmark__predictions as scores
            """).df()
        yield (
            f"Training on {share:.0%} of the customers | AUC {roc_auc_score(scored.label, scored.score):.4f}, "
            f"mean score {scored.score.mean():.4f} for a rate of {scored.label.mean():.4f}; "
            f"{cost.steps['landmark__training']:.0f} CPU s and {cost.gigabytes:.1f} GB"
        )


def hundred_million(folder: Path) -> Iterator[str]:
    settings = {
        "events": str(simulated_events.shop(folder, 100_000_000, 1_000_000)),
        "now": str(END),
        "tasks": HALF_YEAR,
    }
    costs = []
    for root in (ROOT, first_release(folder)):
        costs.append(build(folder / "large", settings, root=root))
        shutil.rmtree(folder / "large")
    yield f"100 million events, to scores | {versus(*costs)}"


def two_executors(folder: Path) -> Iterator[str]:
    """Spark on two executors of their own, beside DuckDB. It needs the extra `spark`."""
    import pyspark

    os.environ.update(
        LANDMARK_SPARK="local-cluster[2,1,3072]",
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_SCALA_VERSION="2.13",
    )
    settings = {
        "events": str(simulated_events.shop(folder, 1_000_000, 10_000)),
        "now": str(END),
        "tasks": HALF_YEAR,
    }
    duck, spark = (
        process(folder / each, settings, "dbt", "build", f"--target={each}") for each in ("duckdb", "spark")
    )
    key = ["customer_id", "as_of"]
    for name in ("features", "labels", "scores"):
        ours, theirs = (
            pd.read_parquet(folder / each / f"exports/landmark__{name}.parquet")
            .drop(columns=["run_id", "model_id"], errors="ignore")
            .sort_values(key, ignore_index=True)
            for each in ("duckdb", "spark")
        )
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=0, atol=1e-6)
    yield f"1 million events on two Spark executors | The same rows, in {spark.wall:.0f} s against {duck.wall:.0f} s"


MEASURES: dict[str, Callable[[Path], Iterator[str]]] = {
    measure.__name__: measure
    for measure in (
        *(small_night, year_of_history, trying, large_night),
        *(against_range_join, against_featuretools, ten_times),
        *(heavy_customer, many_tasks, hundred_million, training_cap, two_executors),
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="measure", help=f"any of {', '.join(MEASURES)}")
    chosen = parser.parse_args().measures or list(MEASURES)
    if unknown := set(chosen) - set(MEASURES):
        parser.error(f"unknown measure {unknown.pop()}; choose from {', '.join(MEASURES)}")
    print("| Measure | Result |\n|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            for row in MEASURES[name](Path(scratch)):
                print(f"| {row} |", flush=True)
