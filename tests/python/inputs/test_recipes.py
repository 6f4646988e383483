"""The README's recipes, as it prints them, against the facts behind simulated exports."""

import re

import pandas as pd
import pytest
import yaml
from harness import ROOT, Warehouse
from inputs import exports

pytestmark = pytest.mark.nights


def build(folder, heading):
    text = (ROOT / "README.md").read_text().split(heading)[1]
    declared = yaml.safe_load(
        re.search(r"```yaml\n(.*?)```", text, re.DOTALL)[1].replace("exports/", f"{folder}/")
    )
    settings = {name.removeprefix("landmark_"): value for name, value in declared["vars"].items()}
    warehouse = Warehouse(folder / "home", **settings, now=str(exports.END), studies=[]).build()
    assert warehouse.query("from landmark__alerts").message.tolist() == []
    assert warehouse.query("from landmark__scores").score.between(0, 1).any()
    return warehouse.query("from landmark__snapshots order by customer_id, as_of")


def test_shopify(tmp_path):
    orders = exports.shopify(tmp_path / "orders_export.csv")
    rows = build(tmp_path, "### Shopify")

    pairs = rows[["as_of"]].drop_duplicates().merge(orders, how="cross")
    is_past = pairs.ordered_at < pairs.as_of
    expected = pairs.assign(
        purchase_orders_all=is_past,
        purchase_spend_all=pairs.value * is_past,
        purchase_net_spend_all=pairs.value * is_past - pairs.value * (pairs.refunded_at < pairs.as_of),
        label=~is_past & (pairs.ordered_at < pairs.as_of + pd.Timedelta(days=7)),
    )
    sums = dict.fromkeys(["purchase_orders_all", "purchase_spend_all", "purchase_net_spend_all"], "sum")
    expected = (
        expected.groupby(["customer_id", "as_of"])
        .agg(sums | {"label": "max"})
        .query("purchase_orders_all > 0")
    )
    found = rows.set_index(["customer_id", "as_of"])[expected.columns]
    assert found.label.count() > 0.95 * len(found)
    pd.testing.assert_frame_equal(found, expected.astype(float).where(found.notna()), check_dtype=False)


def test_stripe(tmp_path):
    customers = exports.stripe(tmp_path / "subscriptions.csv", tmp_path / "payments.csv")
    rows = build(tmp_path, "### Stripe")

    pairs = customers.merge(rows[["as_of", "label_end"]].drop_duplicates(), how="cross")
    expected = pairs.query("started_at < as_of <= leaves_at").sort_values(
        ["customer_id", "as_of"], ignore_index=True
    )
    assert (
        rows[["customer_id", "as_of"]].to_numpy().tolist()
        == expected[["customer_id", "as_of"]].to_numpy().tolist()
    )
    is_mature = rows.label_end < exports.END
    assert list(rows.label[is_mature]) == list((expected.leaves_at < expected.label_end)[is_mature])
    assert list(rows.episode_days_to_end.notna()) == list(expected.notice_at <= expected.as_of)
