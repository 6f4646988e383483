"""A look at a source's first rows, which shows its shape at no cost."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from landmark.engines.files import Files
from landmark.plan.sources.columns import Column

SAMPLE_ROWS = 2000

ISO_DATE = r"\d{4}-\d\d-\d\d([T ].*)?"
# 25/03/2024, 2024.03.25, 25 Mar 2024 and Mar 25, 2024, with any clock after them.
OTHER_DATE = (
    r"(\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{4}|\d{4}[/.]\d\d?[/.]\d\d?|[A-Za-z]{3,9} \d\d?,? \d{4})( .*)?"
)


def cell(column: Column) -> str:
    """SQL for a cell as text, or NULL where it is blank."""
    return f"nullif(trim(cast({column.sql} as string)), '')"


def read_sample(engine: Files, reader: str, columns: Sequence[Column], where: str = "true") -> pd.DataFrame:
    """The cells as text, under their columns' names."""
    cells = ", ".join(f"{cell(column)} as c{number}" for number, column in enumerate(columns))
    rows = engine.query(f"select {cells} from {reader} as source_table where {where} limit {SAMPLE_ROWS}")
    return pd.DataFrame(
        [list(row.values()) for row in rows], columns=[each.name for each in columns], dtype=object
    )


def holds_only(cells: pd.Series, pattern: str) -> bool:
    """Whether there are values, and nearly all have this form. The rest may be an export's words for nothing."""
    values = cells.dropna()
    values = values[values.str.contains("[1-9]")] if len(values) else values
    return len(values) > 0 and bool(values.str.fullmatch(pattern).mean() >= 0.95)


def dated_fields(engine: Files, reader: str, fields: Mapping[str, Column]) -> dict[str, Column]:
    """The fields that hold times which are not yet ISO text in UTC, each with the kind `time`."""
    texts = [column for column in fields.values() if column.family == "text"]
    sample = read_sample(engine, reader, texts) if texts else None
    return {
        name: replace(column, kind="time")
        for name, column in fields.items()
        if column.family == "instant"
        or (sample is not None and column in texts and holds_only(sample[column.name], OTHER_DATE))
    }
