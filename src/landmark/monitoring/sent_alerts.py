"""Keeps the webhook's memory in the destination too, so that a job in an empty folder posts nothing twice."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.errors import Refusal
from landmark.files import write_text
from landmark.monitoring.webhook import memory_in, webhook_address
from landmark.state.ownership import Claimant
from landmark.state.remote import backup_table

_TABLE = backup_table("sent_alerts")
_SCHEMA = pa.schema({"sender": pa.string(), "alert_id": pa.string()})


@contextmanager
def kept_in_destination(
    claimant: Claimant | None, folder: Path, say: Callable[[str], None]
) -> Iterator[None]:
    """The block may post alerts. A destination that fails stops none of them: at worst one is posted again."""
    if claimant is None or not webhook_address():
        yield
        return
    memory, kept = memory_in(folder), None
    with TemporaryDirectory(prefix="landmark-") as scratch:
        file = Path(scratch, "sent_alerts.parquet")
        with _going_on(say):
            kept = _recall(claimant, memory, file)
        yield
        if kept is not None and (sent := _read(memory)) != kept:
            pq.write_table(pa.Table.from_pylist(sent, _SCHEMA), file)
            with _going_on(say), claimant.open() as destination:
                destination.commit([destination.replacing(_TABLE, file)])


def _recall(claimant: Claimant, memory: Path, file: Path) -> list[dict[str, str]]:
    with claimant.open() as destination:
        if not destination.has(_TABLE):
            return []
        destination.download(_TABLE, file)
    shutil.rmtree(memory, ignore_errors=True)
    for sender, rows in pq.read_table(file).to_pandas().groupby("sender"):
        write_text(memory / f"{Path(sender).name}.txt", "\n".join(rows["alert_id"]))
    return _read(memory)


def _read(memory: Path) -> list[dict[str, str]]:
    return [
        {"sender": path.stem, "alert_id": line}
        for path in sorted(memory.glob("*.txt"))
        for line in sorted(path.read_text("utf-8").splitlines())
    ]


@contextmanager
def _going_on(say: Callable[[str], None]) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        say(f"The memory of sent alerts is in this folder only, so one may be posted twice. {refusal}")
