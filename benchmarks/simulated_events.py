"""Seeded, simulated event files for the speed benchmarks, with their rows shuffled. DuckDB writes any size."""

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


def _shuffled(count: int) -> str:
    """The numbers below `count`, as the column `i`. A step of a prime near the golden section mixes them with no sort."""
    return f"(select cast(cast(n as hugeint) * 2654435761 % {count} as bigint) as i from range({count}) as numbers (n))"


def _late(row: str) -> str:
    """One row in twenty arrives up to three days late."""
    return f"event_time + to_seconds(if(draw({row}, 3) < 0.05, floor(draw({row}, 4) * 259200), 0))"


def purchases(folder: Path, events: int, customers: int) -> Path:
    """Purchases spread evenly over a year and over the customers."""
    return _write(
        folder / f"purchases_{events}_{customers}.parquet",
        f"""
        select
            'c' || (hash(i) % {customers}) as customer_id,
            'purchase' as event_type,
            timestamp '{START}' + to_seconds(i * {_SPAN_SECONDS} // {events}) as event_time,
            {_late("i")} as available_at,
            cast(1 + 99 * draw(i, 2) as decimal(10, 2)) as value
        from {_shuffled(events)}
        """,
    )


def shop(folder: Path, events: int, customers: int) -> Path:
    """A year of visits, five events each: views, then now and then a cart and an order. Some come far more often."""
    return _write(
        folder / f"shop_{events}_{customers}.parquet",
        f"""
        with clicks as (
            select i // 5 as visit, i % 5 as step, floor({customers} * pow(draw(visit, 1), 1.5))::int as customer
            from {_shuffled(events)}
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


def many_types(folder: Path, events: int, customers: int, types: int) -> Path:
    """A year in which one event in ten is a purchase, and the rest are spread unevenly over the other types."""
    return _write(
        folder / f"types_{events}_{customers}_{types}.parquet",
        f"""
        select
            'c' || floor({customers} * pow(draw(i, 1), 1.5))::int as customer_id,
            if(draw(i, 2) < 0.1, 'purchase', 'type_' || floor({types - 1} * pow(draw(i, 5), 2))::int) as event_type,
            timestamp '{START}' + to_seconds(i * {_SPAN_SECONDS} // {events}) as event_time,
            {_late("i")} as available_at,
            if(event_type = 'purchase', cast(1 + 99 * draw(i, 6) as decimal(10, 2)), null) as value
        from {_shuffled(events)}
        """,
    )


def wholesaler(folder: Path, lines: int) -> Path:
    """One customer's order lines over a year, with no item and no order id. Every twentieth row is a return."""
    return _write(
        folder / f"wholesaler_{lines}.parquet",
        f"""
        select
            'c1' as customer_id,
            if(i % 20 = 19, 'return', 'purchase') as event_type,
            timestamp '{START}' + to_seconds(i * {_SPAN_SECONDS} // {lines}) as event_time,
            {_late("i")} as available_at,
            cast(1 + 99 * draw(i, 2) as decimal(10, 2)) as value
        from {_shuffled(lines)}
        """,
    )
