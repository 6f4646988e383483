"""Fetches each source that names a connection, and gives the planner a reader of the copy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from landmark.connections import copies
from landmark.connections.connection import Connection, Field
from landmark.connections.profiles import Profiles
from landmark.engines.files import Family, Files, Reader, distinct_names
from landmark.errors import Refusal
from landmark.files import settled
from landmark.plan.inputs import CONTRACTS, Source
from landmark.plan.settings import Settings
from landmark.plan.sources.columns import columns_named
from landmark.plan.sources.needs import needs_of
from landmark.plan.versions import digest

# A product of three such numbers still fits a decimal.
_MOST_DECIMALS = 9
_MOST_DIGITS = 38


def copy_of(source: Source, folder: Path) -> Path:
    """Sources that name the same table share one copy, and so see the same rows."""
    return folder / f"{digest(source.connection, source.origin)}.parquet"


@dataclass(frozen=True)
class Fetcher:
    """With no `folder` for the copies, as in a trial, each table is described and no row is read."""

    profiles: Profiles
    folder: Path | None
    say: Callable[[str], None]

    def readers(self, engine: Files, settings: Settings) -> dict[str, Reader]:
        """By the `var` of each source. Copies that no source needs any more are deleted."""
        sources = [each for name in CONTRACTS for each in settings.sources(name) if each.connection]
        if self.folder is None or not (sources or self.folder.exists()):
            return dict(self._fetch(engine, settings, sources))
        try:
            with settled(self.folder):
                for path in set(self.folder.glob("*")) - {copy_of(each, self.folder) for each in sources}:
                    path.unlink()
                return dict(self._fetch(engine, settings, sources))
        except OSError as error:
            raise Refusal(f"{self.folder} cannot be written: {error}. Mend it, or free some disk.") from None

    def _fetch(
        self, engine: Files, settings: Settings, sources: list[Source]
    ) -> Iterator[tuple[str, Reader]]:
        def table_of(source: Source) -> tuple[str, str]:
            return source.connection or "", source.origin

        for (name, _), group in groupby(sorted(sources, key=table_of), table_of):
            sharing = list(group)
            with self.profiles.connect(name, sharing[0].place) as connection:
                reader = self._read(connection, engine, settings, sharing)
            yield from ((source.var, reader) for source in sharing)

    def _read(
        self, connection: Connection, engine: Files, settings: Settings, sources: list[Source]
    ) -> Reader:
        first = sources[0]
        table = connection.locate(first.origin)
        described = connection.fields(table)
        fields = dict(zip(distinct_names([each.name for each in described]), described, strict=True))
        found = columns_named(engine, [(name, _family(each)) for name, each in fields.items()])
        needs = [needs_of(engine, source, found, settings.contract(source.input)) for source in sources]
        used = {name: each for name, each in fields.items() if any(name in need.columns for need in needs)}

        if self.folder is None:
            rows = engine.hold(copies.schema_of(list(used.values())).empty_table(), first.place)
        else:
            path = copy_of(first, self.folder).absolute()
            fetched = copies.refresh(
                connection,
                table,
                list(used.values()),
                next((fields[need.load_time] for need in needs if need.load_time), None),
                path,
                lambda row_count: self.say(f"{first.place}: {row_count:,} rows so far."),
            )
            self.say(
                f"{first.place}: fetched {fetched:,} rows of {len(used)} columns from '{first.connection}'."
            )
            rows = engine.read_parquet(str(path), [str(path)])

        cells = dict.fromkeys(fields, "cast(null as string)")
        for number, (name, each) in enumerate(used.items()):
            column = copies.column_name(number)
            cells[name] = _as_number(engine, rows.sql, column) if each.is_numeral else column
        columns = ", ".join(f"{cell} as {engine.quote(name)}" for name, cell in cells.items())
        unread = tuple(name for name in fields if name not in used)
        return Reader(
            f"(select {columns} from {rows.sql} as copied)",
            rows.setup,
            unread=unread,
            stamp_zone=connection.stamp_zone,
        )


def _family(field: Field) -> Family:
    if pa.types.is_timestamp(field.type) and field.type.tz:
        return "instant"
    return "time" if pa.types.is_temporal(field.type) else "other"


def _as_number(engine: Files, rows: str, column: str) -> str:
    """The decimal type that holds every value. Longer fractions come of a division, and longer whole numbers are ids."""
    parts: Sequence[str] = [
        f"split_part({column}, '.', 1)",
        engine.replace(f"split_part({column}, '.', 2)", "0+$", ""),
    ]
    (row,) = engine.query(
        f"select max(length({parts[0]})) as whole, max(length({parts[1]})) as scale from {rows} as copied"
    )
    whole, scale = row["whole"] or 0, row["scale"] or 0
    if scale <= _MOST_DECIMALS and whole + scale <= _MOST_DIGITS:
        return f"try_cast({column} as decimal({_MOST_DIGITS}, {scale}))"
    return f"try_cast({column} as double)" if scale else column
