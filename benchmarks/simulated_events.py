"""Seeded, simulated event files for the speed benchmarks, written by DuckDB so that any size fits in memory."""

from datetime import datetime, timedelta
from pathlib import Path

import duckdb

START = datetime(2024, 1, 1)
END = START + timedelta(weeks=52)
_SPAN_SECONDS = int((END - START).total_seconds())


def _write(path: Path, select: str) -> Path:
    if not path.exists():
        with duckdb.connect() as connection:
            connection.execute("set enable_progress_bar = false")
            connection.execute(
                "create macro draw(n, salt) as (hash(n * 16 + salt) % 1000000007) / 1000000007"
            )
            connection.sql(select).write_parquet(str(path))
    return path


def _late(row: str) -> str:
    """One row in twenty arrives up to three days late."""
    return f"event_time + to_seconds(if(draw({row}, 3) < 0.05, floor(draw({row}, 4) * 259200), 0))"


def purchases(folder: Path, events: int, customers: int) -> Path:
    """Purchases spread evenly over a year and over the customers, in order of time."""
    return _write(
        folder / f"purchases_{events}_{customers}.parquet",
        f"""
        select
            'c' || (hash(i) % {customers}) as customer_id,
            'purchase' as event_type,
            timestamp '{START}' + to_seconds(i * {_SPAN_SECONDS} // {events}) as event_time,
            {_late("i")} as available_at,
            cast(1 + 99 * draw(i, 2) as decimal(10, 2)) as value
        from range({events}) as rows (i)
        """,
    )


def shop(folder: Path, events: int, customers: int) -> Path:
    """A year of visits, five events each: views, then now and then a cart and an order. Some come far more often."""
    return _write(
        folder / f"shop_{events}_{customers}.parquet",
        f"""
        with clicks as (
            select i // 5 as visit, i % 5 as step, floor({customers} * pow(draw(visit, 1), 1.5))::int as customer
            from range({events}) as rows (i)
        )
        select
            'c' || customer as customer_id,
            case
                when step = 4 and draw(visit, 2) < 0.3 * draw(customer, 5) then 'purchase'
                when step = 3 and draw(visit, 2) < 0.3 then 'cart'
                else 'view'
            end as event_type,
            timestamp '{START}' + to_seconds(visit * 5 * {_SPAN_SECONDS} // {events} + 60 * step) as event_time,
            {_late("visit")} as available_at,
            if(event_type = 'purchase', 'o' || visit, null) as order_id,
            if(event_type = 'purchase', cast(1 + 99 * draw(visit, 6) as decimal(10, 2)), null) as value
        from clicks
        """,
    )
