"""Any sequence of builds, with the source changing in between, equals one build from scratch."""

import numpy as np
import pandas as pd
from harness import Warehouse
from random_events import START, random_inputs

TASKS = {"weekly": {"score_every": "day", "label": {"event": "purchase", "horizon_days": 7}}}
FEATURES = {
    "spend": {"event": "purchase", "agg": "sum", "days": [10, "all"]},
    "orders": {"event": "purchase", "agg": "orders", "days": [30]},
    "visits": {"event": "view", "agg": "sessions", "days": [7]},
    "since": {"event": "view", "agg": "recency"},
    "items": {"event": ["view", "purchase"], "agg": "distinct", "column": "item_id", "days": [3, 20]},
    "return_days": {"event": "return", "agg": "active_days", "days": [2]},
    "waits": {"event": "purchase", "agg": "gap_mean", "days": [14]},
}
STORED = "from landmark__features order by customer_id, as_of"


def test_builds_in_any_sequence_equal_one_from_scratch(tmp_path):
    random = np.random.default_rng(3)
    events, identities = random_inputs(3)
    nightly = Warehouse(tmp_path / "nightly", tasks=TASKS, features=FEATURES, default_features=False)
    nightly.write("events", events).write("identities", identities)

    def build(day, **settings):
        nightly.settings["now"] = str(START + pd.Timedelta(days=day))
        outcome = nightly.dbt("run", "--select", "+landmark__features", **settings)
        assert outcome.success, outcome.log
        return int(outcome.log.split(" snapshots computed")[0].rpartition("[")[2])

    def assert_equal_to_scratch(name):
        scratch = Warehouse(tmp_path / name, **nightly.settings).build("landmark__features")
        pd.testing.assert_frame_equal(nightly.query(STORED), scratch.query(STORED), check_exact=True)

    build(57, batch_rows=300)
    # Late events keep arriving, yet a night computes only its own snapshot, and a skipped week its Monday too.
    assert build(58) == 1
    assert build(68) == 2
    assert_equal_to_scratch("after nights")

    # Rows that arrived in the sixth week change, vanish and appear; then the clock jumps back.
    old = events.index[
        (events.available_at - START).dt.days.between(36, 40) & (events.event_type == "purchase")
    ]
    changed, vanished, copied = np.array_split(random.permutation(old), 3)
    events.loc[changed, "value"] = 777
    nightly.write("events", pd.concat([events.drop(vanished), events.loc[copied].assign(event_id=None)]))
    assert build(60) == 4
    assert_equal_to_scratch("after changes")

    nightly.settings["features"] = FEATURES | {"since": {"event": "purchase", "agg": "recency"}}
    assert build(60) == nightly.query(STORED).as_of.nunique()
