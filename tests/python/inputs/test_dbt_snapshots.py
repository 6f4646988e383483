"""Attributes from real runs of `dbt snapshot`, in a project whose own times are Tokyo's."""

import pandas as pd
import pytest
from harness import Warehouse, host_project

SNAPSHOTS = """
snapshots:
  - name: checked
    relation: source('crm', 'customers')
    config:
      unique_key: id
      strategy: check
      check_cols: [plan]
      hard_deletes: invalidate
      dbt_valid_to_current: "timestamp '9999-12-31'"
      snapshot_meta_column_names: {dbt_valid_from: opened, dbt_valid_to: closed, dbt_scd_id: version_id}
  - name: stamped
    relation: source('crm', 'customers')
    config:
      unique_key: id
      strategy: timestamp
      updated_at: changed_at
      hard_deletes: new_record
      snapshot_meta_column_names: {dbt_is_deleted: gone}
sources: [{name: crm, schema: main, tables: [{name: customers}]}]
"""
ROW = "('{}', 'basic', timestamp '2024-01-01 12:00')"
pytestmark = pytest.mark.nights


def utc_now():
    return pd.Timestamp.now("UTC").tz_localize(None)


@pytest.fixture(scope="module")
def crm(tmp_path_factory):
    """The warehouse, and the moments before and after each of three runs."""
    folder = tmp_path_factory.mktemp("snapshots")
    project = host_project(folder / "project")
    (project / "snapshots").mkdir()
    (project / "snapshots/history.yml").write_text(SNAPSHOTS)
    sources = [{"from": name, "columns": {"customer_id": "id"}} for name in ("checked", "stamped")]
    warehouse = Warehouse(folder / "home", project, timezone="Asia/Tokyo", attributes=sources)
    warehouse.write("events", [{"customer_id": "kept", "event_type": "purchase", "event_time": utc_now()}])
    rows = ", ".join(map(ROW.format, ["kept", "deleted", "restored"]))
    moments = [utc_now()]
    for change in (
        f"create table customers as from (values {rows}) as customers (id, plan, changed_at)",
        "delete from customers where id != 'kept'",
        f"insert into customers values {ROW.format('restored')}",
    ):
        warehouse.query(change)
        # The snapshots are taken within the run that reads them.
        outcome = warehouse.dbt(
            "build", "--select", "+landmark__input_attributes", "--exclude", "resource_type:test"
        )
        assert outcome.success, outcome.log
        moments.append(utc_now())
    return warehouse, moments


def history(crm, source_no, customer):
    """Each value, with the run that it dates from: 0 if it is older than all."""
    warehouse, moments = crm
    rows = warehouse.query(
        "select distinct value, available_at from landmark__typed_attributes "
        "where exclusion_reason is null and source_no = ? and customer_id = ? order by available_at",
        source_no,
        customer,
    )
    runs = pd.DatetimeIndex(moments).searchsorted(rows.available_at)
    return list(zip(rows.value.fillna("cleared"), runs, strict=True))


def test_dbt_s_own_stamps_are_not_in_the_project_s_zone(crm):
    assert history(crm, 1, "kept") == [("basic", 1)]


def test_the_source_s_own_times_are(crm):
    first = crm[0].query(
        "select min(valid_from) as valid_from from landmark__typed_attributes where source_no = 2"
    )
    assert first.valid_from.item() == pd.Timestamp("2024-01-01 03:00")


def test_a_deletion_clears_the_attributes_whatever_its_columns_are_called(crm):
    assert history(crm, 1, "deleted") == [("basic", 1), ("cleared", 2)]
    assert history(crm, 2, "deleted") == [("basic", 0), ("cleared", 2)]
    assert set(crm[0].query("from landmark__typed_attributes").attribute) == {"plan"}


def test_a_restored_row_has_its_values_again(crm):
    assert history(crm, 1, "restored") == [("basic", 1), ("cleared", 2), ("basic", 3)]
    assert history(crm, 2, "restored") == [("basic", 0)]


def test_the_check_reads_renamed_columns_too(crm):
    assert "valid_from = dbt_valid_from" in crm[0].landmark("check").log
