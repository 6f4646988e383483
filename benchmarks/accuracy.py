"""Prints the tables of docs/accuracy.md, from one `dbt build` with default settings per data set.

LANDMARK_DATA=<folder of the public data sets> python benchmarks/accuracy.py [shop ...]
"""

import argparse
import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import lifetime
import next_purchase
import numpy as np
import pandas as pd
import timed_build
import withdrawal

BASELINES = ["recency", "rfm_logistic", "bg_nbd", "last_period", "best_input"]


@dataclass(frozen=True)
class Shop:
    """`now` is when the eighth test week has matured. `events` may write files to the folder it gets."""

    events: Callable[[Path], Any]
    now: str
    tasks: dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Bar:
    """On the same rows: a tuned XGBoost's AUC and ECE, and the best Brier score of any rival."""

    auc: float
    brier: float
    ece: float
    max_ece: float = 0.02


def public(name: str) -> str:
    if "LANDMARK_DATA" not in os.environ:
        sys.exit("Set LANDMARK_DATA to the folder of public data sets; docs/accuracy.md lists its files.")
    return str(Path(os.environ["LANDMARK_DATA"]).resolve() / name)


def cdnow(_: Path) -> dict[str, Any]:
    return {
        "from": public("cdnow/cdnow_master.parquet"),
        "columns": {"event_time": "date", "quantity": "number_of_cds", "value": "dollar_value"},
        "event_type": "purchase",
        "where": "dollar_value > 0",
    }


def online_retail(_: Path) -> list[dict[str, Any]]:
    columns = {
        "customer_id": "Customer ID",
        "event_time": "InvoiceDate",
        "order_id": "Invoice",
        "item_id": "StockCode",
    }
    return [
        {
            "from": public(f"online_retail_ii/{name}.parquet"),
            "columns": columns | {"value": {"sql": "Quantity * Price"}},
            "event_type": {"cancellation": "Invoice like 'C%'", "purchase": True},
            "where": f"Price > 0 and Invoice not like 'A%' and InvoiceDate < '{end}'",
        }
        for name, end in [("year_2009_2010", "2010-12-01"), ("year_2010_2011", "2012-01-01")]
    ]


def complete_journey(_: Path) -> dict[str, Any]:
    columns = {"customer_id": "household_id", "event_time": "transaction_timestamp", "order_id": "basket_id"}
    return {
        "from": public("complete_journey/transactions.parquet"),
        "columns": columns | {"item_id": "product_id", "value": "sales_value"},
        "event_type": "purchase",
        "where": "sales_value > 0",
    }


def by_category(folder: Path) -> dict[str, Any]:
    """Complete Journey, with each product's category."""
    source = complete_journey(folder)
    duckdb.sql(
        f"""
        select transactions.*, product_category as category
        from '{source["from"]}' as transactions left join '{public("complete_journey/products.parquet")}' using (product_id)
        """
    ).write_parquet(path := str(folder / "lines.parquet"))
    return source | {"from": path}


def simulate(
    folder: Path, customers: int, daily_chance: Callable[[np.random.Generator, np.ndarray], np.ndarray]
) -> str:
    """Three years of orders from customers who join over time and leave after two years on average."""
    random = np.random.default_rng(7)
    day = np.arange(3 * 365)
    joined = random.uniform(-365, len(day), (customers, 1))
    is_active = (day >= joined) & (day < joined + random.exponential(730, (customers, 1)))
    chance = is_active * daily_chance(random, np.broadcast_to(day, is_active.shape))
    who, when = np.nonzero(random.random(chance.shape) < chance)
    orders = pd.DataFrame(
        {
            "customer_id": who,
            "event_type": "purchase",
            "event_time": pd.Timestamp("2022-01-03")
            + pd.to_timedelta(24 * when + random.integers(8, 22, len(who)), "h"),
            "value": (random.gamma(4, 10, customers)[who] * random.gamma(4, 0.25, len(who))).round(2),
        }
    )
    orders.to_parquet(folder / "orders.parquet")
    return str(folder / "orders.parquet")


def groceries(folder: Path) -> str:
    """Each household shops on a favourite day every one to three weeks, and tops up in between."""

    def chance(random: np.random.Generator, day: np.ndarray) -> np.ndarray:
        size = (len(day), 1)
        is_usual_day = (day + random.integers(0, 42, size)) % random.choice([7, 7, 14, 21], size) == 0
        return np.where(is_usual_day, random.beta(4, 2, size), random.gamma(1, 0.03, size))

    return simulate(folder, 2_000, chance)


def gifts(folder: Path) -> str:
    """Each customer buys around one date a year, some before Christmas too, and seldom otherwise."""

    def chance(random: np.random.Generator, day: np.ndarray) -> np.ndarray:
        size = (len(day), 1)
        is_occasion = (day + random.integers(0, 365, size)) % 365 < 10
        is_advent = (day % 365 >= 330) & (day % 365 < 354)
        return random.gamma(3, 1 / 3, size) * (
            0.0005 + 0.08 * is_occasion + 0.03 * is_advent * (random.random(size) < 0.4)
        )

    return simulate(folder, 6_000, chance)


def buys(days: int, test_from: str, outcome: str = "event", **more: Any) -> dict[str, Any]:
    label = {outcome: "purchase", "horizon_days": days}
    return {
        "every": "week",
        "population": {"has": "purchase"},
        "label": label,
        "test_from": test_from,
        **more,
    }


SHOPS = {
    "cdnow": Shop(
        cdnow,
        "1998-06-29",
        {"order_7d": buys(7, "1998-05-04"), "order_42d": buys(42, "1998-03-30", predict=["days_until"])},
    ),
    "online_retail": Shop(
        online_retail,
        "2011-12-07",
        {
            "order_7d": buys(7, "2011-10-10"),
            "order_42d": buys(42, "2011-09-05", predict=["days_until"]),
            # From an earlier date, so that the slowest third can be followed to their medians.
            "survival_42d": buys(42, "2011-06-06", predict=["survival"]),
            "return_30d": {
                "every": "event",
                "population": {"event": "purchase"},
                "label": {"event": "cancellation", "horizon_days": 30},
                "test_from": "2011-09-12",
            },
        },
    ),
    "complete_journey": Shop(
        complete_journey,
        "2018-01-01",
        {"order_7d": buys(7, "2017-11-06"), "no_order_28d": buys(28, "2017-10-16", "absent")},
    ),
    "complete_journey_by_category": Shop(
        by_category,
        "2018-01-01",
        {
            "cat_food_28d": buys(
                28,
                "2017-10-16",
                label={"event": "purchase", "where": {"category": "CAT FOOD"}, "horizon_days": 28},
            )
        },
    ),
    "simulated_groceries": Shop(
        groceries,
        "2024-12-30",
        {"order_7d": buys(7, "2024-11-04"), "no_order_28d": buys(28, "2024-10-14", "absent")},
    ),
    "simulated_gifts": Shop(
        gifts, "2024-12-30", {"order_7d": buys(7, "2024-11-04"), "order_42d": buys(42, "2024-09-30")}
    ),
}
PARTS = [*SHOPS, "lifetime", "withdrawal", "next_purchase"]

BARS = {
    ("cdnow", "order_7d"): Bar(0.853, 0.0159, 0.002),
    ("cdnow", "order_42d"): Bar(0.843, 0.0600, 0.014),
    ("online_retail", "order_7d"): Bar(0.780, 0.0612, 0.030),
    ("online_retail", "order_42d"): Bar(0.800, 0.1581, 0.073, max_ece=0.04),
    ("complete_journey", "order_7d"): Bar(0.827, 0.1705, 0.035),
    ("complete_journey", "no_order_28d"): Bar(0.879, 0.1006, 0.015),
}


def build(shop: Shop, home: Path, is_inferred: bool = False) -> None:
    """These archives are complete, which a watermark recorded at each midnight says, unless that `is_inferred`."""
    home.mkdir(parents=True, exist_ok=True)
    midnights = pd.DataFrame({"recorded_at": pd.date_range(end=shop.now, periods=3 * 366)})
    feeds = {task["label"].get("event", "purchase") for task in shop.tasks.values()}
    watermarks = pd.concat(
        midnights.assign(event_type=feed, complete_through=midnights) for feed in sorted(feeds)
    )
    watermarks.to_parquet(home / "watermarks.parquet", index=False)
    settings = {
        "events": shop.events(home),
        "watermarks": None if is_inferred else str(home / "watermarks.parquet"),
    }
    settings |= {"tasks": shop.tasks, "now": shop.now, "studies": []}
    timed_build.build(home, settings, "landmark__metrics", "landmark__splits")


def results(name: str, home: Path) -> list[dict[str, Any]]:
    with duckdb.connect(home / "landmark.duckdb", read_only=True) as connection:
        metrics = connection.sql("select * from landmark__metrics where split = 'test'").df()
        tests = connection.sql("select * from landmark__splits where split = 'test'").df().set_index("task")
    rows = []
    for task in SHOPS[name].tasks:
        own = metrics[metrics["task"] == task]
        served = own[own["is_served"]].set_index("metric")
        values = own.set_index(["model", "metric"])["value"]
        auc, test = served.loc["roc_auc"], tests.loc[task]
        rows.append(
            {"shop": name, "task": task, "serves": auc["model"], "lower": auc["lower"], "upper": auc["upper"]}
            | {"rows": test["row_count"], "rate": test["positive_count"] / test["row_count"]}
            | served["value"].to_dict()
            | {model: values.get((model, "roc_auc"), np.nan) for model in BASELINES}
            | {"constant_mae": values.get(("constant", "days_until_mae"))}
        )
    return rows


def print_table(header: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(
            *(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows]),
            sep="\n",
            end="\n\n",
        )


def report(rows: list[dict[str, Any]]) -> None:
    overview, against, days, medians, gains = [], [], [], [], []
    for row in rows:
        title = f"{row['shop']} `{row['task']}`"
        overview.append(
            [title, f"{row['rows']:,}", f"{row['rate']:.2%}", row["serves"]]
            + [f"{row['roc_auc']:.4f} ({row['lower']:.3f} to {row['upper']:.3f})"]
            + [f"{row[model]:.3f}".replace("nan", "") for model in BASELINES]
            + [f"{row['brier']:.4f}", f"{row['ece']:.3f}", f"{row['recall']:.2f}"]
        )
        if bar := BARS.get((row["shop"], row["task"])):
            gains.append(gain := row["roc_auc"] - bar.auc)
            excess = row["brier"] / bar.brier - 1
            is_met = {"AUC": gain >= -0.002, "Brier": excess <= 0.01, "ECE": row["ece"] <= bar.max_ece}
            missed = ", ".join(target for target, met in is_met.items() if not met) or "none"
            against.append(
                [
                    title,
                    f"{bar.auc:.3f}",
                    f"{gain:+.4f}",
                    f"{bar.brier:.4f}",
                    f"{excess:+.1%}",
                    f"{bar.ece:.3f}",
                    missed,
                ]
            )
        if row["constant_mae"]:
            days.append([title, f"{row['days_until_mae']:.2f}", f"{row['constant_mae']:.2f}"])
        if "concordance" in row:
            shares = (f"{row.get(f'by_median_{third}', np.nan):.0%}" for third in ("fast", "middle", "slow"))
            medians.append([title, f"{row['concordance']:.3f}", *shares])
    if gains:
        against.append(
            ["mean", "", f"{np.mean(gains):+.4f}", "", "", "", "none" if np.mean(gains) > 0 else "AUC"]
        )
    print_table(
        [
            "Task",
            "Test rows",
            "Positive",
            "Serves",
            "AUC (95%)",
            "Recency",
            "RFM",
            "BG/NBD",
            "Last period",
            "Best input",
            "Brier",
            "ECE",
            "Recall",
        ],
        overview,
    )
    print_table(
        ["Task", "Tuned AUC", "Landmark's gain", "Best Brier", "Landmark's excess", "Tuned ECE", "Missed"],
        against,
    )
    print_table(["Task", "Error in days", "A constant's"], days)
    print_table(["Task", "Concordance", "By their median: fastest third", "Middle", "Slowest"], medians)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shops", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument(
        "--inferred", action="store_true", help="state no watermarks, so that gaps are looked for"
    )
    arguments = parser.parse_args()
    names = arguments.shops or PARTS
    if unknown := set(names) - set(PARTS):
        parser.error(f"unknown shop {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    rows = []
    for name in filter(SHOPS.get, names):
        print(f"Building {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            build(SHOPS[name], Path(folder), arguments.inferred)
            rows += results(name, Path(folder))
    report(rows)
    if "lifetime" in names:
        values = []
        for name in lifetime.CUT_OFFS:
            print(f"Building lifetime value on {name}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder:
                values += lifetime.measure(name, SHOPS[name].events(Path(folder)), public(""), Path(folder))
        print_table(lifetime.HEADER, lifetime.table(values))
    if "withdrawal" in names:
        print("Building withdrawal", file=sys.stderr)
        print_table(withdrawal.HEADER, withdrawal.measure())
    if "next_purchase" in names:
        lists = []
        for only_new, name in itertools.product([False, True], next_purchase.CASES):
            print(f"Building what is bought next on {name}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder:
                lists.append(next_purchase.measure(name, public(""), Path(folder), only_new))
        print_table(next_purchase.HEADER, lists)


if __name__ == "__main__":
    main()
