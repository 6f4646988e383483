"""What every Python model does around its own work."""

from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from landmark import engines
from landmark.build import progress
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.state.tables import State


def run(
    dbt: Any,
    session: Any,
    work: Callable[[Warehouse], Any],
    schema: pa.Schema,
    *,
    state: Iterable[str] = (),
    is_plan: bool = False,
    **refs: Any,
) -> Any:
    """The model's result: what `work` gives, which is rows or the result of `map_batches`.

    `refs` are results of `dbt.ref`, and `state` names tables of earlier builds, to which a ref would close a
    cycle. SQL can name both. A trial does no work but planning, and so cannot store, export or post anything.
    """
    warehouse = engines.of_model(session, dbt.this.identifier, refs)
    warehouse.is_shared = dbt.landmark["threads"] > 1
    if not is_plan and _is_trial(dbt, warehouse):
        # The SQL models that follow read the state, so it has to exist.
        State(warehouse, dbt.landmark["state"]).create()
        return warehouse.table([], schema)
    for name in state:
        warehouse.define(name, f"select * from {dbt.landmark['state'][name]}")
    return warehouse.table(work(warehouse), schema)


def _is_trial(dbt: Any, warehouse: Warehouse) -> bool:
    """Whether dbt has cut the rows down, by --empty or --sample, or reads another target's, by --defer."""
    (opened,) = warehouse.rows("select target, folder from {build}")
    if dbt.landmark["is_trial"]:
        return True
    if opened["target"] != dbt.landmark["target"]:
        progress(
            f"{dbt.this.identifier} is left empty, since --defer reads the run of the target '{opened['target']}'."
        )
        return True
    if opened["folder"] is None:
        raise Refusal("the last build was made with --empty or --sample. Run `dbt build` with no selector.")
    return False
