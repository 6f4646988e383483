"""`landmark init` in an empty folder, against the facts behind simulated exports and public data."""

import json
import subprocess
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml
from harness import ROOT, Warehouse, outside_data
from inputs import exports

from landmark import cli
from landmark.commands import bundle

pytestmark = pytest.mark.nights


def init(folder, *words):
    with chdir(folder), pytest.raises(SystemExit) as ended:
        cli.main(["init", *map(str, words)])
    return ended.value.code


def proposed(folder, *words):
    assert init(folder, *words) == 0
    written = yaml.safe_load((folder / "dbt_project.yml").read_text())["vars"]
    return {name.removeprefix("landmark_"): value for name, value in written.items()}


def snapshots(folder, settings, task, **more):
    settings = settings | {"tasks": {task: settings["tasks"][task]}} | more
    warehouse = Warehouse(folder / "home", **settings).build("landmark__snapshots")
    return warehouse.query("from landmark__snapshots order by customer_id, as_of")


def assert_follow_from(rows, orders, days):
    """`orders` has a row for each: its customer_id, ordered_at, known_at and value."""
    connection = duckdb.connect()
    connection.register("moments", rows[["as_of"]].drop_duplicates())
    connection.register("orders", orders)
    expected = connection.sql(f"""
        select customer_id, as_of,
            count(*) filter (ordered_at < as_of) as purchase_orders_all,
            sum(value) filter (ordered_at < as_of) as purchase_spend_all,
            bool_or(ordered_at >= as_of and ordered_at < as_of + interval {days} days)::int as label
        from moments, orders group by all having purchase_orders_all > 0
    """).df().set_index(["customer_id", "as_of"]).sort_index()  # fmt: skip
    found = rows.set_index(["customer_id", "as_of"])[expected.columns].sort_index()
    assert found.label.count() > 0.7 * len(found)
    pd.testing.assert_frame_equal(
        found, expected.astype(float).where(found.notna()), check_dtype=False, atol=0.01
    )


def test_the_wheel_holds_all_that_is_copied():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert wheel["force-include"] == {part: f"landmark/dbt_package/{part}" for part in bundle.PARTS}
    assert {str(path.parent.relative_to(ROOT)) for path in ROOT.glob("tests/**/*.sql")} <= set(bundle.PARTS)


def test_two_commands_lead_from_shopify_s_export_to_scores(tmp_path, monkeypatch):
    orders = exports.shopify(tmp_path / "orders.csv")
    monkeypatch.delenv("LANDMARK_HOME", raising=False)

    def landmark(*words):
        command = [Path(sys.executable).with_name("landmark"), *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    assert "Shopify's export" in landmark("init", "orders.csv").stdout
    written = (tmp_path / "dbt_project.yml").read_bytes()
    again = landmark("init", "orders.csv")
    assert again.returncode == 2 and "nothing was written" in again.stderr
    assert (tmp_path / "dbt_project.yml").read_bytes() == written

    # As an earlier release would have left it.
    for folder in (".landmark", "dbt_packages/landmark"):
        (tmp_path / folder / "copied_from.txt").write_text("older")
        (tmp_path / folder / "models/gone.sql").write_text("select no_such_column")
    ran = landmark("run")
    assert ran.returncode == 0, ran.stdout
    lines = ran.stdout.splitlines()
    assert len(lines) < 40 and "[4/7] Training" in lines and lines[-2].startswith("Report: ")

    rows = pd.read_parquet(tmp_path / "warehouse/exports/landmark__snapshots.parquet")
    (task,) = {name for name in rows.task if name.startswith("purchase")}
    rows = rows[rows.task == task]
    assert_follow_from(rows, orders, task.strip("purchase_d"))
    newest = rows[rows.as_of == rows.as_of.max()]
    refunded = orders.value[orders.refunded_at < rows.as_of.max()].sum()
    assert (newest.purchase_spend_all - newest.purchase_net_spend_all).sum() == pytest.approx(refunded)
    customers = pd.read_parquet(tmp_path / "warehouse/exports/landmark__customers.parquet")
    assert set(customers.customer_id) == set(newest.customer_id) and customers.value_365d_score.min() >= 0


@pytest.mark.parametrize("products", [[None], ["a", "b"]], ids=["orders", "lines"])
def test_an_order_s_total_counts_once_however_many_rows_repeat_it(tmp_path, products):
    random = np.random.default_rng(0)
    orders = pd.DataFrame({"customer_id": [f"c{each}" for each in random.integers(40, size=600)]})
    orders["ordered_at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(10**7, size=600), "s")
    orders["value"] = random.integers(5, 500, 600)
    rows = orders.rename(columns={"value": "total"}).assign(order_id=range(600))
    for name, values in {"status": ["paid", "shipped"], "sku": products}.items():
        rows = rows.merge(pd.Series(values, name=name), how="cross")
    rows.to_csv(tmp_path / "orders.csv", index=False)
    settings = proposed(tmp_path, tmp_path / "orders.csv")
    task = next(iter(settings["tasks"]))
    assert_follow_from(snapshots(tmp_path, settings, task), orders, task.strip("purchase_d"))


def test_stripe(tmp_path):
    customers = exports.stripe(tmp_path / "subscriptions.csv", tmp_path / "payments.csv")
    settings = proposed(tmp_path, tmp_path / "payments.csv", tmp_path / "subscriptions.csv")
    rows = snapshots(tmp_path, settings, "churn", now=str(exports.END))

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
    assert rows.payment_failed_count_all.max() > 0


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_ga4(tmp_path, ending):
    random, events, orders = np.random.default_rng(0), [], []
    for number in range(3000):
        person, time = random.integers(400), exports.START + exports.days(random.uniform(0, 120))
        event = {
            "event_timestamp": time.value // 1000,
            "user_pseudo_id": f"{person}.17",
            "user_id": None,
            "event_params": [{"key": "a"}],
        }
        events.append(
            event
            | {
                "event_name": "page_view",
                "ecommerce": {"transaction_id": "(not set)", "purchase_revenue": None},
            }
        )
        if random.random() < 0.06:
            bought = {
                "event_name": "purchase",
                "user_id": f"u{person}",
                "ecommerce": {"transaction_id": f"T{number}", "purchase_revenue": 12.5},
            }
            events += [event | bought] * random.choice([1, 2], p=[0.8, 0.2])
            orders.append((f"u{person}", time))
    path = tmp_path / f"events.{ending}"
    path.write_text("\n".join(map(json.dumps, events))) if ending == "jsonl" else pd.DataFrame(
        events
    ).to_parquet(path)

    rows = snapshots(tmp_path, proposed(tmp_path, path), "purchase_7d")
    newest = rows[rows.as_of == rows.as_of.max()].set_index("customer_id")
    counts = pd.Series([person for person, time in orders if time < rows.as_of.max()]).value_counts()
    buyers = newest[newest.purchase_orders_all > 0]
    assert 50 < len(buyers) < len(newest) and list(buyers.purchase_spend_all) == list(
        12.5 * counts[buyers.index]
    )
    assert not {f"{each[1:]}.17" for each in counts.index} & set(newest.index)


@pytest.mark.parametrize(
    ("files", "orders"),
    [
        (
            "cdnow/*.parquet",
            "select customer_id, strptime(date::text, '%Y%m%d') as ordered_at, dollar_value as value from {} where value > 0",
        ),
        (
            "online_retail_ii/*.parquet",
            """select "Customer ID"::text as customer_id, min(InvoiceDate) as ordered_at, sum(Quantity * Price) as value from {}
            where customer_id is not null and Price > 0 and Invoice not like 'C%'
                and (filename like '%2011.parquet' or InvoiceDate < '2010-12-01')
            group by Invoice, customer_id""",
        ),
        (
            "complete_journey/transactions.parquet",
            """select household_id::text as customer_id, min(transaction_timestamp) as ordered_at, sum(sales_value) as value
            from {} where sales_value > 0 group by basket_id, customer_id""",
        ),
    ],
    ids=["cdnow", "online_retail_ii", "complete_journey"],
)
def test_public_orders(tmp_path, files, orders):
    settings = proposed(tmp_path, *sorted(outside_data("").glob(files)))
    task = next(iter(settings["tasks"]))
    assert len(settings["tasks"]) == 3
    orders = duckdb.sql(orders.format(f"read_parquet('{outside_data(files)}', filename = true)")).df()
    features = {
        name: {"event": "purchase", "agg": agg}
        for name, agg in [("purchase_orders", "orders"), ("purchase_spend", "sum")]
    }
    rows = snapshots(tmp_path, settings, task, default_features=False, features=features)
    assert_follow_from(rows, orders, task.strip("purchase_d"))


def test_the_one_thing_that_cannot_be_known_is_named_or_asked(tmp_path, capsys, monkeypatch):
    rows = [f"c{number % 9},{1 + number % 12:02}/{1 + number // 12:02}/2024,5" for number in range(100)]
    (tmp_path / "orders.csv").write_text("\n".join(["customer,date,amount", *rows]))
    assert init(tmp_path, "orders.csv") == 2
    assert "--set time_format=day_first" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["orders.csv"]

    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: "time_format=day_first")
    assert proposed(tmp_path, "orders.csv")["events"]["time_format"] == "day_first"


def test_a_public_log_with_no_year_says_so(tmp_path, capsys):
    assert init(tmp_path, outside_data("tmall_2014/events.parquet")) == 2
    assert "nothing says of which year" in capsys.readouterr().err
