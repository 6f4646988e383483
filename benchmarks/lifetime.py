"""Lifetime value on six cut-offs of public data, each from a build that is given nothing later. accuracy.py prints it."""

from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import timed_build

from landmark.learning.pareto import GammaGamma, ParetoNBD

HEADER = [
    "Data, cut-off, days",
    "Customers",
    "Last period",
    "Pareto/NBD",
    "Landmark",
    "Over `score_high`",
    "Missed",
]
CUT_OFFS = {
    "cdnow": [("1997-10-01", 273), ("1997-12-29", 182)],
    "online_retail": [("2010-12-01", 365), ("2011-06-06", 182)],
    "complete_journey": [("2017-07-02", 182), ("2017-10-02", 91)],
}
_DAYS = {
    "cdnow": """
        select customer_id, strptime(cast(date as string), '%Y%m%d') as day, dollar_value as value
        from '{0}/cdnow/cdnow_master.parquet'
    """,
    "online_retail": """
        select "Customer ID" as customer_id, InvoiceDate as day, Quantity * Price as value
        from read_parquet('{0}/online_retail_ii/year_*.parquet', filename = true)
        where Price > 0 and Invoice not like 'A%' and Invoice not like 'C%' and "Customer ID" is not null
            and (InvoiceDate < '2010-12-01' or filename like '%2011.parquet')
    """,
    "complete_journey": """
        select household_id as customer_id, transaction_timestamp as day, sales_value as value
        from '{0}/complete_journey/transactions.parquet'
    """,
}


def measure(shop: str, events: Any, data: str, folder: Path) -> list[dict[str, Any]]:
    """A result for each of the shop's cut-offs. A transaction is a customer's day with positive spend."""
    days = duckdb.sql(f"""
        select regexp_replace(cast(customer_id as string), '[.]0$', '') as customer_id,
            cast(cast(day as date) as timestamp) as day, cast(sum(value) as double) as value
        from ({_DAYS[shop].format(data)}) where value > 0 group by all
    """).df()
    results = []
    for cut_off, horizon in CUT_OFFS[shop]:
        age = (pd.Timestamp(cut_off) - days["day"]).dt.days
        past = days[age > 0].assign(age=age).groupby("customer_id")
        own = past.agg(
            count=("age", "size"), recency=("age", "min"), tenure=("age", "max"), total=("value", "sum")
        )

        def spend(is_counted: pd.Series, own: pd.DataFrame = own) -> np.ndarray:
            return (
                days[is_counted]
                .groupby("customer_id")["value"]
                .sum()
                .reindex(own.index, fill_value=0)
                .to_numpy()
            )

        actual = spend((age <= 0) & (age > -horizon))
        told = _landmark(events, cut_off, horizon, folder / f"value_{cut_off}").loc[own.index]
        has_high = told["score_high"].to_numpy() > 0
        results.append(
            {
                "title": f"{shop}, {cut_off}, {horizon}",
                "customers": len(own),
                "last_period": _figures(spend((age > 0) & (age <= horizon)), actual),
                "pareto": _figures(_textbook(own, horizon), actual),
                "landmark": _figures(told["score"].to_numpy(), actual),
                "over_high": (actual > told["score_high"].to_numpy())[has_high].mean(),
            }
        )
    return results


def table(results: list[dict[str, Any]]) -> list[list[str]]:
    """Cells are MAE / RMSE / normalised Gini / the forecast total over the actual."""
    rows, cell = [], "{:.4g} / {:.4g} / {:.3f} / {:.2f}".format
    for each in results:
        ours, theirs = each["landmark"], each["pareto"]
        is_met = {
            "MAE": ours[0] <= 1.03 * theirs[0],
            "RMSE": ours[1] <= 1.03 * theirs[1],
            "Gini": ours[2] >= theirs[2],
        }
        figures = (cell(*each[name]) for name in ("last_period", "pareto", "landmark"))
        rows.append(
            [each["title"], f"{each['customers']:,}", *figures, f"{each['over_high']:.1%}", _missed(is_met)]
        )
    if results:
        mae, rmse = np.mean([each["landmark"][:2] / each["pareto"][:2] for each in results], axis=0)
        over = np.mean([each["over_high"] for each in results])
        is_met = {"MAE": mae < 1, "RMSE": rmse < 1, "interval": 0.07 <= over <= 0.14}
        rows.append(
            [
                "mean, against Pareto/NBD",
                "",
                "",
                "",
                f"{mae - 1:+.1%} / {rmse - 1:+.1%}",
                f"{over:.1%}",
                _missed(is_met),
            ]
        )
    return rows


def _missed(is_met: dict[str, bool]) -> str:
    return ", ".join(target for target, met in is_met.items() if not met) or "none"


def _landmark(events: Any, cut_off: str, horizon: int, home: Path) -> pd.DataFrame:
    """Weekly snapshots, and one to score on the day itself."""
    label = {"event": "purchase", "agg": "sum", "horizon_days": horizon}
    tasks = {"value": {"score_every": "day", "population": {"has": "purchase"}, "label": label}}
    timed_build.build(
        home, {"events": events, "tasks": tasks, "now": cut_off, "studies": []}, "landmark__new_scores"
    )
    with duckdb.connect(home / "landmark.duckdb", read_only=True) as connection:
        return (
            connection.execute("from landmark__new_scores where as_of = ?", [cut_off])
            .df()
            .set_index("customer_id")
        )


def _textbook(own: pd.DataFrame, horizon: int) -> np.ndarray:
    summary, ones = own[["count", "recency", "tenure"]].to_numpy(), np.ones(len(own))
    count, total = own["count"].to_numpy(), own["total"].to_numpy()
    return ParetoNBD.fit(summary, ones).purchases(summary, 0, horizon) * GammaGamma.fit(
        count, total, ones
    ).mean(count, total)


def _figures(forecast: np.ndarray, actual: np.ndarray) -> np.ndarray:
    def with_actual(values: np.ndarray) -> float:
        return np.cov(pd.Series(values).rank(), actual)[0, 1]

    errors = forecast - actual
    gini = with_actual(forecast) / with_actual(actual)
    return np.array(
        [np.abs(errors).mean(), np.sqrt(np.square(errors).mean()), gini, forecast.sum() / actual.sum()]
    )
