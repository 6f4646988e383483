"""Keeps erased customers out of the copies of other warehouses' tables, which hold the rows as the source has them."""

from collections.abc import Mapping

import pyarrow as pa

from landmark.build import Build, progress
from landmark.connections.inputs import copy_of
from landmark.engines.warehouse import Warehouse
from landmark.plan.sources import InputPlan, SourcePlan
from landmark.plan.sources.expressions import named_rows
from landmark.state.places import copies_folder

SCHEMA = pa.schema({"source": pa.string()})

# More spellings than the input layer takes for one id. A false match costs only a longer read.
_PADDING = "^[\\s\u00a0\u200b\u202f\u3000\ufeff]+|([.,]0+)?[\\s\u00a0\u200b\u202f\u3000\ufeff]*$"


def discard_with_erased(warehouse: Warehouse, plans: Mapping[str, InputPlan]) -> list[dict[str, str]]:
    """Delete each copy that has a row of somebody in `{erased_ids}`, and list its sources."""
    build = Build.of(warehouse)
    connected = [
        (source, plan.sources[source.number - 1])
        for name, plan in plans.items()
        for source in build.settings.sources(name)
        if source.connection and copy_of(source, copies_folder(build)).exists()
    ]
    if not connected or not warehouse.value("select count(*) from {erased_ids}"):
        return []
    holding = [source for source, plan in connected if _has_erased(warehouse, plan)]
    for source in holding:
        copy_of(source, copies_folder(build)).unlink(missing_ok=True)
        progress(
            f"{source.place} still has rows of erased customers, so no copy is kept, and the next build reads it whole."
        )
    return [{"source": source.place} for source in holding]


def _has_erased(warehouse: Warehouse, source: SourcePlan) -> bool:
    engine, erased = warehouse.files, warehouse.expand("{erased_ids}")
    rows = named_rows(engine, source.reader, source.visible)
    people = [source.mapped[name].sql for name in ("customer_id", "visitor_id") if name in source.mapped]
    if not people:
        return False
    ids = " union ".join(f"select distinct cast(({each}) as string) as id from {rows}" for each in people)
    plain = engine.replace("id", _PADDING, "")
    is_erased = " or ".join(
        f"{warehouse.sha256(spelling)} in (select id_hash from {erased} as erased)"
        for spelling in ("trim(id)", plain, f"lower({plain})", f"upper({plain})")
    )
    for statement in source.setup:
        engine.query(statement)
    return bool(engine.query(f"select 1 as one from ({ids}) as ids where {is_erased} limit 1"))
