"""Finds what says which currency a source's values are in: a column, or the signs in the values themselves."""

import re
from collections.abc import Mapping, Sequence

from landmark.engines.files import Files
from landmark.plan.inputs import EventSource, Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.expressions import columns_behind, mentioned

SIGN = Column("currency_sign", "text", "currency_sign", "currency_sign")
# The column of the typed events that holds it. No name of the user's starts so.
CURRENCY = "_currency"

_SIGNS = "$\u20ac\u00a3\u00a5\u20b9"
_CURRENCY_NAME = "(order|transaction|payment|invoice|iso)?(currency|ccy)(iso)?(code|id)?"
_CONVERTED_NAME = re.compile("(^|_)(usd|eur|gbp|base|home|converted|reporting|fx|exchange)(_|$)")


def with_sign(
    engine: Files, source: Source, reader: str, found: list[Column], mapped: Mapping[str, Column]
) -> tuple[str, list[Column]]:
    """The reader and its columns, with `currency_sign` if the values are text that has signs."""
    values = columns_behind(mapped, found, "value") if source.input == "events" else []
    texts = [each.sql for each in values if each.family == "text"]
    if not texts or any(column.alias == SIGN.alias for column in found):
        return reader, found
    text = f"concat_ws('', {', '.join(texts)})"
    own_sql = [source.where, *(column.sql for column in mapped.values() if column.is_expression)]
    if not any(mentioned(sql, [SIGN]) for sql in own_sql) and not engine.query(
        f"select 1 as one from {reader} as source_table where {engine.matches(text, f'[{_SIGNS}]')} limit 1"
    ):
        return reader, found
    sign = f"nullif(left({engine.replace(text, f'[^{_SIGNS}]', '')}, 1), '')"
    return f"(select *, {sign} as {SIGN.sql} from {reader} as amounts)", [*found, SIGN]


def currency_column(source: Source, found: Sequence[Column], mapped: Mapping[str, Column]) -> Column | None:
    """None where nothing names a currency, or the values have been converted."""
    if not isinstance(source, EventSource) or source.one_currency or "value" not in mapped:
        return None
    inputs = columns_behind(mapped, found, "value")
    own_names = {f"{column.key}currency" for column in inputs}
    named = [each for each in found if each.key in own_names or re.fullmatch(_CURRENCY_NAME, each.key)]
    signs = [each for each in found if each.alias == SIGN.alias]
    if any(each in [*named, *signs] for each in inputs):
        return None
    if any(_CONVERTED_NAME.search(each.alias) for each in inputs):
        named = []
    return next(iter([*named, *signs]), None)
