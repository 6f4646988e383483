"""The ranks that each tier takes among a task's new scores. `landmark__new_scores` ranks the rows."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyarrow as pa

from landmark.engines.warehouse import Warehouse
from landmark.learning.tiers import TIERS, tier_ends

SCHEMA = pa.schema(
    {"task": pa.string(), "tier": pa.string(), "first_rank": pa.int64(), "last_rank": pa.int64()}
)

_COUNTS = """
    select task, count(*) filter (where is_likely) as likely_count, count(*) as row_count
    from {predictions} as predictions
    where is_likely is not null
    group by task
"""


def tier_ranks(warehouse: Warehouse) -> Iterator[dict[str, Any]]:
    """A row for each tier that has any rows. Rank 1 is the highest score, and a numeric task has no tiers."""
    for counts in warehouse.rows(_COUNTS):
        ends = tier_ends(counts["likely_count"], counts["row_count"])
        for tier, (rows_above, end) in zip(TIERS, pairwise([0, *ends]), strict=True):
            if end > rows_above:
                yield {"task": counts["task"], "tier": tier, "first_rank": rows_above + 1, "last_rank": end}
