"""Files that the tests of both engines open."""

from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from inputs.test_file_forms import CLEAN
from plan.sources.planning import plan

from landmark.plan.inputs import EVENTS, EventSource
from landmark.plan.sources.files import open_files

NOON = datetime(2024, 3, 4, 12, tzinfo=UTC)

# The stored type, its family, and the seconds that it holds.
PARQUET_TIMES = {
    f"{unit} {zone}": (pa.timestamp(unit, zone), "instant" if zone else "time", NOON.timestamp())
    for unit in ["ms", "us", "ns"]
    for zone in [None, "UTC", "Asia/Tokyo"]
} | {
    "int96": (pa.timestamp("ns", "UTC"), "instant", NOON.timestamp()),
    "date": (pa.date32(), "time", NOON.replace(hour=0).timestamp()),
}


def save_time(folder, name):
    times = pa.array([NOON]).cast(PARQUET_TIMES[name][0])
    table = pa.table({"customer_id": ["A"], "event_type": ["view"], "event_time": times})
    pq.write_table(table, folder / "time.parquet", use_deprecated_int96_timestamps=name == "int96")
    return str(folder / "time.parquet")


def seconds_of(engine, path):
    (source,) = plan(engine, "events", path).sources
    (row,) = engine.query(f"select {engine.seconds('event_time')} as held from {source.reader}")
    return source.mapped["event_time"].family, row["held"]


def spark_output(folder, frame=CLEAN, is_delta=False):
    for month, rows in frame.groupby(frame.event_time.dt.month):
        (folder / f"month={month}").mkdir(parents=True)
        rows.to_parquet(folder / f"month={month}" / "part-00000-a1.snappy.parquet", index=False)
        (folder / f"month={month}" / "._SUCCESS.crc").write_text("x")
    (folder / "_SUCCESS").touch()
    (folder / "_temporary").mkdir()
    frame.to_parquet(folder / "_temporary" / "part-00001-a1.snappy.parquet", index=False)
    if is_delta:
        (folder / "_delta_log").mkdir()
        (folder / "_delta_log" / "0.json").write_text("{}")


def notes(engine, declared):
    reader, _ = open_files(engine, EventSource.read(declared, "landmark_events"), EVENTS)
    return " ".join(reader.notes)


def month(number, count=60):
    """Orders of 10.50 and more, two a day. The first has a twin line."""
    times = pd.date_range(f"2026-{number}-01 09:30:15", periods=count, freq="12h")
    orders = pd.DataFrame(
        {
            "Customer ID": [f"{each % 25:03}" for each in range(count)],
            "Date": times,
            "Amount": [10.5 + each for each in range(count)],
        }
    )
    return pd.concat([orders[:1], orders], ignore_index=True)


def folder_source(folder, files, **mapping):
    """Saves each frame or text under its name, and gives the source that reads them all."""
    for name, rows in files.items():
        if name.endswith(".parquet"):
            rows.to_parquet(folder / name)
        else:
            (folder / name).write_text(rows if isinstance(rows, str) else rows.to_csv(index=False))
    columns = {"event_time": "Date", "value": "Amount"} | mapping.pop("columns", {})
    return {"from": f"{folder}/*", "columns": columns, "event_type": "purchase", **mapping}


def resaved(orders):
    """As a spreadsheet saves it: no seconds or leading zeros, its own dates and decimals, and another order."""
    changed = orders.assign(**{"Customer ID": orders["Customer ID"].astype(int)})
    return changed[::-1].to_csv(sep=";", decimal=",", float_format="%.2f", date_format="%d.%m.%y %H:%M")
