"""The tables that a source's path stands for. Each part is a file, a sheet, or a folder of Parquet files."""

import gzip
import io
import zlib
from dataclasses import dataclass

from landmark.engines.files import MAX_BYTES, Files, Reader
from landmark.errors import Refusal
from landmark.plan.sources.columns import Column


@dataclass(frozen=True)
class Part:
    """`label` is what messages call it. Only text has a `delimiter`.

    With `is_sparse`, a column is absent where no row has a value for it, as in JSON.
    """

    label: str
    reader: Reader
    columns: list[Column]
    delimiter: str | None = None
    is_sparse: bool = False


def content_of(engine: Files, path: str, place: str, why: str) -> bytes:
    """The bytes of a file that the engine cannot read by itself, because it, as `why` says, "is a workbook"."""
    content = engine.read_bytes(path)
    if content is not None and path.lower().endswith(".gz"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal(f"{place} cannot be read as gzip: {error}. Export or download it again.") from None
    if content is None or len(content) > MAX_BYTES:
        raise Refusal(
            f"{place} {why}, and above {MAX_BYTES // 10**6} MB such a file is too large to convert in memory. Split "
            "it, or save it as UTF-8 CSV that starts with its header, or as Parquet with times in microseconds."
        )
    return content
