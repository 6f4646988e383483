"""What `landmark init` makes of files of many shapes, before dbt is involved."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml

from landmark.commands import bundle
from landmark.commands.changes import read_changes
from landmark.engines.duckdb.files import DuckDBFiles
from landmark.errors import Refusal
from landmark.starting.draft import Noted, notes, plain, to_yaml
from landmark.starting.look import Look
from landmark.starting.shapes import propose_inputs

COUNT = 60
NUMBERS = np.arange(COUNT)
DAYS = pd.date_range("2024-01-13", periods=COUNT)
ORDERS = pd.DataFrame(
    {"Order No": NUMBERS + 100, "Client ID": NUMBERS % 7, "Order Date": DAYS, "Amount": NUMBERS + 0.5}
)
LINES = ORDERS.loc[NUMBERS // 2].reset_index(drop=True).assign(SKU=NUMBERS % 2)


@pytest.fixture
def propose(tmp_path):
    def propose(rows, title="", given=None, **saving):
        path = tmp_path / "export.csv"
        path.write_text(title + rows.to_csv(index=False, **saving))
        with duckdb.connect() as session:
            return propose_inputs([Look(DuckDBFiles(session), str(path), given or {})])

    return propose


def test_a_file_as_people_save_it_gives_the_clean_file_s_mapping(propose):
    (clean,) = plain(propose(ORDERS))["events"]
    assert clean["columns"] == {
        "customer_id": "Client ID",
        "event_time": "Order Date",
        "order_id": "Order No",
        "value": "Amount",
    }
    untidy = propose(ORDERS, "Orders of 2024;;;\n\n", sep=";", decimal=",", date_format="%d.%m.%Y")
    assert plain(untidy)["events"] == [clean]


@pytest.mark.parametrize(
    ("rows", "column", "origin"),
    [
        (ORDERS.assign(**{"Ship Date": DAYS}).iloc[:, ::-1], "event_time", "Order Date"),
        (ORDERS.rename(columns={"Order Date": "Wann"}), "event_time", "Wann"),
        (ORDERS.rename(columns={"Client ID": "Who"}).assign(Who="a@example.org"), "customer_id", "Who"),
        (ORDERS.assign(Email="a@example.org", **{"Client ID": [1, None] * 30}), "customer_id", "Email"),
        (ORDERS.assign(Email="a@example.org"), "customer_id", "Client ID"),
        (ORDERS.assign(Qty=2, Price=3), "value", "Amount"),
        (ORDERS.rename(columns={"Amount": "amount_cents"}), "value", {"sql": "amount_cents / 100"}),
        (LINES.assign(Qty=2, Price=NUMBERS), "value", {"sql": "qty * price"}),
        (ORDERS.rename(columns={"Amount": "Net"}).assign(Gross=9), "value", "Net"),
        (LINES.assign(Amount=LINES.Amount.where(LINES.SKU == 0)), "value", "Amount"),
    ],
)
def test_columns_are_found_by_their_names_and_values(propose, rows, column, origin):
    assert plain(propose(rows))["events"][0]["columns"][column] == origin


@pytest.mark.parametrize(
    ("rows", "kept", "refunds"),
    [
        (ORDERS.assign(Status=["Paid", "CANCELLED", "refunded", None] * 15), 45, 0),
        (ORDERS.assign(Amount=[5, -5, 0] * 20), 40, 20),
        (ORDERS.assign(Type=["Sale", "Credit Note"] * 30), 60, 30),
        (ORDERS.assign(Amount=[5, -5] * 30, State=["done", "cancelled"] * 30), 60, 30),
        (
            ORDERS.assign(Status=["bezahlt", "Storniert", "Payment declined", "Cancelled by customer"] * 15),
            15,
            0,
        ),
        (ORDERS.assign(Cancelled=["No", "Yes"] * 30), 30, 0),
        (ORDERS.assign(Test=["true", "false"] * 30), 30, 0),
    ],
)
def test_unpaid_orders_are_left_out_and_refunds_are_told_apart(propose, rows, kept, refunds):
    (source,) = plain(propose(rows))["events"]
    is_refund = "false" if source["event_type"] == "purchase" else source["event_type"]["refund"]
    counted = (
        duckdb.from_df(rows)
        .filter(source.get("where", "true"))
        .aggregate(f"count(*), count(*) filter ({is_refund})")
    )
    assert counted.fetchall() == [(kept, refunds)]


def test_an_order_with_a_date_of_cancellation_is_a_purchase_until_then(propose):
    rows = ORDERS.assign(Status=["paid", "cancelled"] * 30, **{"Cancelled At": DAYS.where(NUMBERS % 2 == 1)})
    orders, refunds = plain(propose(rows))["events"]
    assert "where" not in orders
    assert (refunds["event_type"], refunds["columns"]["event_time"]) == ("refund", "Cancelled At")


def test_columns_that_seem_to_be_in_use_and_are_not_are_named(propose):
    rows = ORDERS.drop(columns="Amount").assign(Status="opgeheven", **{"Refund Amount": 3})
    said = " ".join(notes(propose(rows)))
    assert "Every value of Status counts: 'opgeheven'" in said
    assert "Refund Amount is not used" in said and "--set columns.value" in said


@pytest.mark.parametrize("text", ["Order #", "No", "010", "name != 'Order #1'", "2024-01-01", ",", "'a' = b"])
def test_a_setting_s_text_stays_text(text):
    assert read_changes([f"key={text}", "list=[1, a]", "days=14"]) == {
        "key": text,
        "list": [1, "a"],
        "days": 14,
    }


def test_the_dbt_package_takes_no_folder_that_holds_something_else(tmp_path):
    (tmp_path / ".landmark").mkdir()
    (tmp_path / ".landmark/landmark.duckdb").write_text("history")
    with pytest.raises(Refusal, match="holds something else"):
        bundle.install(tmp_path)
    (tmp_path / ".landmark/copied_from.txt").write_text("older")
    bundle.install(tmp_path)
    assert (tmp_path / ".landmark/landmark.duckdb").read_text() == "history"
    for line, is_asked in [("- local: './.landmark'", True), ("- git: x\n# - local: .landmark", False)]:
        (tmp_path / "packages.yml").write_text(f"packages:\n{line}")
        assert bundle.is_asked_for(tmp_path) == is_asked


def test_a_count_is_a_time_only_under_the_name_of_one(propose):
    rows = ORDERS.drop(columns="Order Date").assign(phone=1700000000 + NUMBERS)
    with pytest.raises(Refusal, match="no column holds a date"):
        propose(rows)
    assert (
        plain(propose(rows.rename(columns={"phone": "created"})))["events"][0]["time_format"]
        == "epoch_seconds"
    )


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (ORDERS.rename(columns={"Client ID": "Column 2"}), "which is the customer"),
        (ORDERS.assign(**{"Order Date": "6-4"}), "of which year"),
        (ORDERS.rename(columns={"Order Date": "A"}).assign(B=DAYS), "several columns hold times"),
        (ORDERS[["Client ID", "Order Date"]].assign(type=NUMBERS % 3), "none says that it is a purchase"),
    ],
)
def test_what_cannot_be_known_is_named(propose, rows, words):
    with pytest.raises(Refusal, match=f"{words}.*--set"):
        propose(rows)


def test_what_the_user_gives_is_not_guessed(propose):
    rows = ORDERS.rename(columns={"Client ID": "Column 2"})
    given = read_changes(["columns.customer_id=Column 2", "time_format=%Y-%m-%d"])
    assert given == {"columns": {"customer_id": "Column 2"}, "time_format": "%Y-%m-%d"}
    assert plain(propose(rows, given=given))["events"][0]["columns"]["customer_id"] == "Column 2"


@pytest.mark.parametrize(
    "text",
    ["no", "007", "a: b # c", 'x"\ny: [1', "Größe \u2028€", "*", " lead", "trail ", "{{ 1 }}", "1e3", "a, b"],
)
def test_any_name_stays_text_in_the_yaml(text):
    draft = {
        "events": [{"from": Noted(text, text), "columns": {"value": text}}],
        "off": Noted({"label": {"a": text}}, "x", True),
    }
    assert (
        yaml.safe_load("\n".join(to_yaml(draft)))
        == plain(draft)
        == {"events": [{"from": text, "columns": {"value": text}}]}
    )
    assert notes(draft) == [text]
