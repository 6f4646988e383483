"""Whole builds on the stand-ins for Snowflake and BigQuery."""

import pandas as pd
import pytest
from remotes import Remote
from shops import Shop, in_order


@pytest.mark.parametrize("kind", ["snowflake", "bigquery"])
def test_two_nights_and_an_erasure_from_empty_folders(kind, request, tmp_path):
    remote = Remote(request.getfixturevalue(kind), tmp_path)
    shop = Shop(remote)
    shop.load(20)
    shop.job(20).build()
    erased = shop.job(20).landmark("erase", "customer-007")
    assert erased.success, erased.log
    shop.load(21)
    job = shop.job(21).build()

    history = remote.read("landmark__score_history")
    exported = pd.read_parquet(job.home / "exports/landmark__score_history.parquet")
    pd.testing.assert_frame_equal(in_order(history), in_order(exported.astype(history.dtypes)))
    assert history["as_of"].nunique() == 2 and history["model_id"].nunique() == 1
    assert "customer-007" not in set(history["customer_id"]) and "customer-008" in set(history["customer_id"])
