"""Which visitor was ever whose, as hashes. A source often forgets a customer before `landmark erase` is run."""

import pyarrow as pa

from landmark.engines.warehouse import Warehouse


def define_current(warehouse: Warehouse, relations: list[str]) -> None:
    """Let SQL say `{current_links}` for the pairs of ids in the relations."""
    pairs = " union ".join(f"select visitor_id, customer_id from {each} as linked" for each in relations)
    warehouse.define(
        "current_links",
        warehouse.expand(
            f"""
            select {warehouse.sha256("visitor_id")} as visitor_hash, {warehouse.sha256("customer_id")} as customer_hash
            from ({pairs}) as pairs
            where visitor_id != customer_id
            """
        ),
    )


def visitors_of(warehouse: Warehouse, links: str, people: set[str]) -> set[str]:
    """The hashes that a query's links lead to, and on from there, since an account may be merged into another."""
    found: set[str] = set()
    newest = people
    while newest:
        warehouse.define_rows("people", pa.table({"id_hash": list(newest)}))
        linked = warehouse.rows(
            f"select visitor_hash from ({links}) as links where customer_hash in (select id_hash from {{people}} as people)"
        )
        newest = {row["visitor_hash"] for row in linked} - found - people
        found |= newest
    return found
