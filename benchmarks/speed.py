"""Prints the table of docs/speed.md: Landmark beside its peers, on the same Parquet input and the same features.

python benchmarks/speed.py [measure ...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import duckdb
import simulated_events
from simulated_events import END
from sklearn.metrics import roc_auc_score
from timed_build import ROOT, Cost, build, query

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


def slowest(cost: Cost) -> str:
    names = sorted(cost.steps, key=cost.steps.__getitem__, reverse=True)[:5]
    return ", ".join(f"{name.removeprefix('landmark__')} {cost.steps[name] / cost.cpu:.0%}" for name in names)


def versus(ours: Cost, theirs: Cost) -> str:
    return (
        f"{theirs.cpu / ours.cpu:.1f} times as fast ({ours.cpu:.1f} CPU s and {ours.gigabytes:.1f} GB against "
        f"{theirs.cpu:.1f} s and {theirs.gigabytes:.1f} GB); {slowest(ours)}"
    )


def against_range_join(folder: Path) -> Iterator[str]:
    for count, customers in [(2_000_000, 20_000), (10_000_000, 10_000)]:
        events = simulated_events.purchases(folder, count, customers)
        home, peer = folder / f"join_{count}", folder / f"peer_{count}.duckdb"
        ours, theirs = features(home, events), query(peer, range_join(events))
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
    cpu, gigabytes = map(float, output.split())
    check_agreement(home, f"'{result}'")
    yield f"Featuretools, Online Retail II | {versus(ours, Cost({'all': cpu}, cpu, gigabytes))}"


def ten_times(folder: Path) -> Iterator[str]:
    small, large = (
        features(folder / f"scale_{count}", simulated_events.purchases(folder, count, count // 100))
        for count in (1_000_000, 10_000_000)
    )
    yield (
        f"Ten times the events and customers | {large.cpu / small.cpu:.1f} times the time "
        f"({small.cpu:.1f} to {large.cpu:.1f} CPU s; {large.gigabytes:.1f} GB)"
    )


def one_customer(folder: Path) -> Iterator[str]:
    settings = {"now": str(END), "tasks": {"daily": {"every": "day", "label": LABEL}}}
    for kind in (simulated_events.purchases, simulated_events.shop):
        costs = [
            build(
                folder / f"one_{kind.__name__}_{count}",
                settings | {"events": str(kind(folder, count, 1))},
                "landmark__features",
            )
            for count in (250_000, 500_000, 1_000_000)
        ]
        times = ", ".join(f"{cost.cpu:.1f}" for cost in costs)
        yield (
            f"One customer with 0.25, 0.5 and 1 million events ({kind.__name__}) | {times} CPU s; "
            f"{costs[-1].gigabytes:.2f} GB"
        )


def nightly(folder: Path) -> Iterator[str]:
    def nights(count: int) -> Iterator[Cost]:
        everything, arrived = simulated_events.shop(folder, count, count // 100), folder / "arrived.parquet"
        for days in (2, 1, 0):
            now = END - timedelta(days)
            duckdb.sql(f"from '{everything}' where available_at <= '{now}'").write_parquet(str(arrived))
            yield build(
                folder / f"nightly_{count}", {"events": str(arrived), "now": str(now), "tasks": HALF_YEAR}
            )

    _, fixed, _ = nights(20_000)
    first, *later = nights(10_000_000)
    for title, night in zip(
        ["A night on 10 million events", "A night that adds a snapshot"], later, strict=True
    ):
        yield (
            f"{title} | {(night.cpu - fixed.cpu) / (first.cpu - fixed.cpu):.2f} of the first build "
            f"({night.cpu:.0f} against {first.cpu:.0f} CPU s, of which {fixed.cpu:.0f} are fixed); {slowest(night)}"
        )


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
                from landmark__predictions as scores
            """).df()
        yield (
            f"Training on {share:.0%} of the customers | AUC {roc_auc_score(scored.label, scored.score):.4f}, "
            f"mean score {scored.score.mean():.4f} for a rate of {scored.label.mean():.4f}; "
            f"{cost.steps['landmark__training']:.0f} CPU s and {cost.gigabytes:.1f} GB"
        )


def hundred_million(folder: Path) -> Iterator[str]:
    events = simulated_events.shop(folder, 100_000_000, 1_000_000)
    cost = build(folder / "large", {"events": str(events), "now": str(END), "tasks": HALF_YEAR})
    yield (
        f"100 million events, to scores | {cost.wall / 60:.0f} minutes ({cost.cpu / 60:.0f} CPU minutes), "
        f"{cost.gigabytes:.1f} GB; {slowest(cost)}"
    )


MEASURES: dict[str, Callable[[Path], Iterator[str]]] = {
    measure.__name__: measure
    for measure in (
        against_range_join,
        against_featuretools,
        ten_times,
        one_customer,
        nightly,
        training_cap,
        hundred_million,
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
