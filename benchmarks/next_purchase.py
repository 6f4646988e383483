"""What is bought next, on public data, from builds that are given nothing after the origin. accuracy.py prints it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import timed_build

HEADER = [
    *("Data, origin", "Customers", "Popularity", "Own counts", "Serves", "Landmark", "Held by candidates"),
    *("Target", "Minutes", "GB", "Missed"),
]
_DAYS = 28
_ONLINE_RETAIL = """
    select cast(cast("Customer ID" as bigint) as string) as customer_id, InvoiceDate as event_time,
        Invoice as order_id, StockCode as item_id, Quantity * Price as value
    from read_parquet('{0}/online_retail_ii/year_*.parquet', filename = true)
    where Price > 0 and Quantity > 0 and "Customer ID" is not null and regexp_matches(StockCode, '^[0-9]{{5}}')
        and (InvoiceDate < '2010-12-01' or filename like '%2011.parquet')
"""
_COMPLETE_JOURNEY = """
    select cast(household_id as string) as customer_id, transaction_timestamp as event_time, basket_id as order_id,
        cast(product_id as string) as item_id, lower(product_category) as category, sales_value as value
    from '{0}/complete_journey/transactions.parquet'
    left join '{0}/complete_journey/products.parquet' using (product_id)
    where sales_value > 0
"""


@dataclass(frozen=True)
class Case:
    """`target` is a tuned XGBoost's MAP@10 less .003, and `new_target` that of nearest customers on never-bought items."""

    lines: str
    per: str
    origin: str
    target: float
    new_target: float


CASES = {
    "online_retail items": Case(_ONLINE_RETAIL, "item_id", "2011-09-05", 0.239, 0.035),
    "complete_journey categories": Case(_COMPLETE_JOURNEY, "category", "2017-10-16", 0.549, 0.100),
    "complete_journey products": Case(_COMPLETE_JOURNEY, "item_id", "2017-10-16", 0.300, 0.016),
}

_PAIRS = """
    create table days as
    select distinct customer_id, {per} as item, date_diff('day', cast(event_time as date), date '{origin}') as age
    from lines where {per} is not null;
    create table own as select customer_id, item, sum((0.5 ^ (age / 120))::decimal(12, 9)) as score
    from days where age > 0 group by all;
    create table popular as select item, count(distinct customer_id) as score from days where age between 1 and 28 group by all;
    create table bought as
    select distinct customer_id, item from days semi join own using (customer_id) where age between 1 - {days} and 0;
"""
_RULES = {
    "popularity": """
        select customer_id, item, score, 0 as tie
        from (select distinct customer_id from bought), (from popular order by score desc, item limit 1000)
    """,
    "own_counts": "select customer_id, item, own.score, popular.score as tie from own left join popular using (item)",
}
_JUDGED = """
    with wanted as (from bought {only_new}),
    listed as (
        select *, row_number() over (partition by customer_id order by score desc, tie desc, item) as place
        from ({scores}) {only_new} qualify place <= 10
    ),
    hits as (
        select customer_id, row_number() over (partition by customer_id order by place) / place as exactness
        from listed semi join wanted using (customer_id, item)
    )
    select count(*), avg(coalesce(total, 0) / least(size, 10)), avg(coalesce(found, 0) / size)
    from (select customer_id, count(*) as size from wanted group by all)
    left join (select customer_id, sum(exactness) as total, count(*) as found from hits group by all) using (customer_id)
"""


def measure(name: str, data: str, folder: Path, only_new: bool, earlier_weeks: int = 0) -> list[str]:
    """A row of the table. Develop with `earlier_weeks`, which leaves the real origin's outcomes unseen."""
    case = CASES[name]
    origin = pd.Timestamp(case.origin) - pd.Timedelta(weeks=earlier_weeks)
    tables = duckdb.connect()
    tables.sql(f"create table lines as {case.lines.format(data)}")
    tables.sql(f"from lines where event_time < '{origin}'").write_parquet(str(folder / "lines.parquet"))
    cost = timed_build.build(folder, _settings(case, origin, folder, only_new))

    tables.sql(_PAIRS.format(per=case.per, origin=origin.date(), days=_DAYS))
    tables.sql(f"attach '{folder / 'landmark.duckdb'}' as built (read_only)")
    unowned = "anti join own using (customer_id, item)" if only_new else ""
    lists = _RULES | {
        "landmark": "select customer_id, episode_id as item, -rank as score, 0 as tie from built.landmark__scores"
    }
    judged = {
        model: tables.sql(_JUDGED.format(scores=sql, only_new=unowned)).fetchall()[0]
        for model, sql in lists.items()
    }
    ((serves, held),) = tables.sql(f"""
        select (select predictor from built.landmark__models), avg((spine.item is not null)::int)
        from (from bought {unowned})
        left join (select customer_id, episode_id as item from built.landmark__spine where is_current) as spine
            using (customer_id, item)
    """).fetchall()

    def figures(model: str) -> str:
        return "" if only_new and model == "own_counts" else "{:.4f} / {:.3f}".format(*judged[model][1:])

    target = case.new_target if only_new else case.target
    is_met = {"MAP": judged["landmark"][1] >= target, "memory": cost.gigabytes < 6}
    return [
        f"{name}{', never bought' * only_new}, {origin:%Y-%m-%d}",
        f"{judged['landmark'][0]:,}",
        *(figures("popularity"), figures("own_counts"), serves, figures("landmark"), f"{held:.0%}"),
        *(f"{target:.3f}", f"{cost.wall / 60:.1f}", f"{cost.gigabytes:.1f}"),
        ", ".join(each for each, met in is_met.items() if not met) or "none",
    ]


def _settings(case: Case, origin: pd.Timestamp, folder: Path, only_new: bool) -> dict[str, Any]:
    """The archives are complete, which a watermark recorded at each midnight says."""
    midnights = pd.DataFrame({"recorded_at": pd.date_range(end=origin, periods=3 * 366)})
    midnights.assign(event_type="purchase", complete_through=midnights).to_parquet(
        folder / "watermarks.parquet", index=False
    )
    label = {"event": "purchase", "per": case.per, "only_new": only_new, "horizon_days": _DAYS}
    return {
        "events": {"from": str(folder / "lines.parquet"), "event_type": "purchase"},
        "watermarks": str(folder / "watermarks.parquet"),
        "now": str(origin),
        "tasks": {"next": {"population": {"has": "purchase"}, "label": label}},
    }
