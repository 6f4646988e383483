"""One customer, with their visitor, their old account and a device that they share, is erased from prod and dev."""

import shutil
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest
from state import hosted_shop
from state.hosted_shop import START, monday, orders

GONE, VISITOR, DEVICE, LATER_VISITOR, SHARER = (
    "customer-007",
    "cookie-a",
    "tablet-b",
    "cookie-c",
    "customer-008",
)
OTHER = "Ann@Shop.Example"
OLD_ACCOUNT = "customer-011"
THEIRS = [GONE, VISITOR, DEVICE, OLD_ACCOUNT]


def events():
    rows = orders().replace({"customer-009": OTHER})
    rows["visitor_id"] = rows.customer_id.map({GONE: DEVICE, SHARER: DEVICE, OTHER: "phone-d"})
    # Where visitors and customers are numbered alike, one's id is the other's by chance.
    rows.loc[rows.index[rows.customer_id == GONE][0], "visitor_id"] = "customer-010"
    anonymous = rows[:6].assign(customer_id=None, visitor_id=[VISITOR, LATER_VISITOR] * 3, event_time=START)
    return pd.concat([rows, anonymous])


def link(warehouse, *visitors):
    warehouse.write(
        "identities",
        {"visitor_id": [*visitors, OLD_ACCOUNT], "customer_id": GONE, "linked_at": pd.Timestamp(monday(19))},
    )


def places_with(home, ids):
    """Every table and file of Landmark's that has one of the ids in any cell."""
    found = []
    pattern = "|".join(ids)
    for file in home.glob("*.duckdb"):
        with duckdb.connect(file) as database:
            for (table,) in database.sql(
                "select schema_name || '.' || table_name from duckdb_tables() where table_name like 'landmark%'"
            ).fetchall():
                if database.sql(
                    f"from {table} as each where regexp_matches(each::text, '{pattern}') limit 1"
                ).fetchall():
                    found.append(f"{file.name} {table}")
    for file in home.rglob("landmark__*.parquet"):
        if duckdb.sql(
            f"from '{file}' as each where regexp_matches(each::text, '{pattern}') limit 1"
        ).fetchall():
            found.append(str(file))
    return found + [
        str(file) for file in home.rglob("report.html") if any(each in file.read_text() for each in ids)
    ]


@pytest.fixture(scope="module")
def shop(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("erase")
    prod, dev = (
        hosted_shop.shop(folder / "home", project, name, events(), now=monday(20)) for name in ("prod", "dev")
    )
    for warehouse in (prod, dev):
        link(warehouse, VISITOR)
    prod.build()
    dev.build("landmark__spine")
    (prod.home / "targets/dev").mkdir(parents=True, exist_ok=True)
    words = f"spend differs in total for customer {GONE} at 2024-05-20 00:00:00"
    prod.query("update landmark__registry set message = ? where part = 'change'", words)
    (prod.home / "report.html").write_text(f"<p>{words}</p>")
    shutil.copytree(prod.home / "exports/state", folder / "old backup")

    (folder / "ids.csv").write_text(f"\ufeffCustomer ID\r\n\r\n{GONE}\t\r\n", encoding="utf-8")
    before = SimpleNamespace(
        places=places_with(prod.home, THEIRS), files=prod.files(), log=prod.query("from landmark__score_log")
    )
    dry_run = prod.landmark("erase", "--file", folder / "ids.csv", "--dry-run")
    unchanged = (places_with(prod.home, THEIRS), prod.files()) == (before.places, before.files)
    erased = prod.landmark("erase", GONE)
    return SimpleNamespace(
        prod=prod, folder=folder, before=before, dry_run=dry_run, unchanged=unchanged, erased=erased
    )


def test_a_dry_run_counts_the_rows_names_an_unknown_id_and_changes_nothing(shop):
    assert shop.dry_run.success and shop.unchanged, shop.dry_run.log
    assert "Would erase 2 ids and 3 linked visitors" in shop.dry_run.log
    assert "1  main.landmark__score_log (prod)" in shop.dry_run.log
    assert "No input or score has Customer ID." in shop.dry_run.log


def test_they_are_in_no_table_export_backup_or_report_of_any_target(shop):
    assert shop.erased.success, shop.erased.log
    assert len(shop.before.places) > 20
    assert places_with(shop.prod.home, THEIRS) == []


def test_everyone_else_s_history_stands_even_on_the_shared_device(shop):
    others = shop.before.log[shop.before.log.customer_id != GONE].sort_values(
        "customer_id", ignore_index=True
    )
    pd.testing.assert_frame_equal(shop.prod.query("from landmark__score_log order by customer_id"), others)
    assert (
        len(shop.prod.query("from landmark__stored_events where customer_id = ?", SHARER))
        == (orders().customer_id == SHARER).sum()
    )


def test_neither_the_source_nor_an_old_backup_brings_them_or_a_new_visitor_back(shop):
    prod = shop.prod
    (prod.home / "prod.duckdb").unlink()
    assert prod.landmark("restore", "--from", shop.folder / "old backup").success
    assert places_with(prod.home, THEIRS) == []

    assert LATER_VISITOR in set(prod.query("from landmark__score_log").customer_id)
    link(prod, VISITOR, LATER_VISITOR)
    prod.build(now=monday(21))
    assert places_with(prod.home, THEIRS) == []
    assert not [place for place in places_with(prod.home, [LATER_VISITOR]) if "dev.duckdb" not in place]
    assert {SHARER, "customer-010"} <= set(prod.query("from landmark__scores").customer_id)


def test_a_file_with_more_than_ids_is_refused(shop):
    (shop.folder / "people.csv").write_text("7;Ann\n")
    assert "line 1" in shop.prod.landmark("erase", "--file", shop.folder / "people.csv").log


def test_a_link_that_no_table_holds_any_more_still_leads_to_the_visitor(shop):
    shop.prod.query("delete from landmark__stored_events")
    shop.prod.query("delete from landmark__typed_identities")
    assert "and 1 linked visitors" in shop.prod.landmark("erase", f"\u200b{OTHER}", "--dry-run").log


def test_a_retired_target_is_named_and_the_others_are_cleared(shop):
    (shop.prod.home / "targets/retired").mkdir()
    erased = shop.prod.landmark("erase", OTHER.lower())
    assert not erased.success and "the target 'retired' was not cleared" in erased.log
    assert places_with(shop.prod.home, [OTHER, OTHER.lower()]) == []
