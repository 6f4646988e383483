"""The example projects on their raw files, as far as the rows that the later models start from."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from harness import ROOT, outside_data


def declared_events(example):
    return yaml.safe_load((ROOT / "examples" / example / "dbt_project.yml").read_text())["vars"][
        "landmark_events"
    ]


def weekly_test_rows(warehouse, test_from):
    """Customers who had ordered before each of eight Mondays, and how many of them ordered that week."""
    return warehouse.query(
        """
        with purchases as (select * from landmark__input_events where event_type = 'purchase'),
        mondays as (select cast(? as timestamp) + to_weeks(week) as as_of from range(8) as weeks (week)),
        customers as (select customer_id, min(event_time) as first_at from purchases group by all),
        buyers as (select distinct customer_id, date_trunc('week', event_time) as as_of from purchases)
        select count(*), count(buyers.customer_id)
        from mondays join customers on first_at < mondays.as_of left join buyers using (customer_id, as_of)
        """,
        test_from,
    ).iloc[0]


def test_cdnow_is_read_as_lifetimes_ships_it(warehouse, monkeypatch):
    if not any(Path(sys.prefix).glob("lib/python*/site-packages/lifetimes")):
        pytest.skip("the `examples` extra is not installed")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    warehouse.build("landmark__input_events", events=declared_events("cdnow"))

    rows, positives = weekly_test_rows(warehouse, "1998-05-04")
    assert (rows, round(positives / rows, 4)) == (188_016, 0.0176)
    assert warehouse.query("select min(customer_id) from landmark__input_events").iloc[0, 0] == "00001"


def test_online_retail_gives_the_published_test_rows(warehouse):
    data = outside_data("online_retail_ii")
    sources = [
        source | {"from": str(data / Path(source["from"]).name)}
        for source in declared_events("online_retail")
    ]
    warehouse.build("landmark__input_events", events=sources)

    rows, positives = weekly_test_rows(warehouse, "2011-10-10")
    assert (rows, round(positives / rows, 4)) == (45_403, 0.0735)
    lines = warehouse.query("""
        select count(*) from landmark__input_events
        where event_type = 'purchase' and cast(event_time as date) between '2011-09-12' and '2011-11-06'
    """)
    assert lines.iloc[0, 0] == 89_004


def test_the_workbook_is_split_and_its_overlap_counts_once(warehouse, tmp_path):
    pytest.importorskip("openpyxl")
    lines = pd.DataFrame(
        [
            [489434, 85048, 12, "2009-12-01 07:45", 6.95, 13085],
            ["C489449", "79323P", -1, "2009-12-02 10:33", 2.5, 13085],
            ["A506401", "B", 1, "2010-04-29 13:36", -53594.36, None],
            [536365, "85123A", 6, "2010-12-01 08:26", 2.5, 17850],
            [536414, 22139, 1, "2010-12-01 11:52", 1.0, None],
        ],
        columns=["Invoice", "StockCode", "Quantity", "InvoiceDate", "Price", "Customer ID"],
    ).astype({"InvoiceDate": "datetime64[us]"})
    with pd.ExcelWriter(tmp_path / "online_retail_II.xlsx") as workbook:
        lines.to_excel(workbook, sheet_name="Year 2009-2010", index=False)
        lines[3:].to_excel(workbook, sheet_name="Year 2010-2011", index=False)
    script = shutil.copy(ROOT / "examples/online_retail/split_workbook.py", tmp_path)
    subprocess.run([sys.executable, script, tmp_path / "online_retail_II.xlsx"], check=True)

    sources = [
        source | {"from": str(tmp_path / source["from"])} for source in declared_events("online_retail")
    ]
    events = warehouse.build("landmark__input_events", events=sources).query(
        "select order_id, item_id, customer_id, event_type, value "
        "from landmark__input_events order by event_time"
    )
    assert events.to_numpy().tolist() == [
        ["489434", "85048", "13085", "purchase", 83.4],
        ["C489449", "79323P", "13085", "cancellation", -2.5],
        ["536365", "85123A", "17850", "purchase", 15],
    ]
