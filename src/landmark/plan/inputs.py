"""What each input holds, and the mapping that says how one of the user's tables or files supplies it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, PrivateAttr, field_validator, model_validator

from landmark.plan.base import (
    CountOrZero,
    Declaration,
    Moment,
    Name,
    Problem,
    Scalar,
    Text,
    Texts,
    Unversioned,
    Zone,
    key,
    named,
    spelled,
    text,
    unknown_choice,
    unknown_key,
)

# An id is text that may have passed through a float, and a name is text that is trimmed and lower-cased.
# A number is an exact decimal. Only an episode's own fields, and a source's `numbers`, are doubles.
Kind = Literal["id", "name", "text", "time", "number", "double"]


def sql_type(kind: Kind) -> str:
    return {"time": "timestamp", "number": "decimal(18, 4)", "double": "double"}.get(kind, "string")


@dataclass(frozen=True)
class Contract:
    """The columns of one input, in order, with the kind of each.

    `time` says when a row happened, and `arrival` when it became known. `type` is the column that a source
    may fill from a constant or from conditions.
    """

    columns: dict[str, Kind]
    required: tuple[str, ...]
    time: str
    arrival: str
    type: str | None = None
    is_wide: bool = False

    def with_columns(self, further: Mapping[str, Kind]) -> Self:
        """This contract, followed by those of the further columns that it lacks."""
        added = {name: kind for name, kind in further.items() if name not in self.columns}
        return replace(self, columns=self.columns | added)


EVENTS = Contract(
    columns={
        "event_id": "id",
        "customer_id": "id",
        "visitor_id": "id",
        "event_type": "name",
        "event_time": "time",
        "available_at": "time",
        "episode_id": "id",
        "order_id": "id",
        "item_id": "id",
        "category": "text",
        "campaign_id": "id",
        "quantity": "number",
        "value": "number",
    },
    required=("customer_id", "event_type", "event_time"),
    time="event_time",
    arrival="available_at",
    type="event_type",
)
ATTRIBUTES = Contract(
    columns={
        "customer_id": "id",
        "attribute": "name",
        "value": "text",
        "valid_from": "time",
        "available_at": "time",
    },
    required=("customer_id", "attribute", "value", "valid_from"),
    time="valid_from",
    arrival="available_at",
    type="attribute",
)
# The other shape that attributes come in: a row per version and a column per attribute, as in a dbt snapshot.
VERSIONS = Contract(
    columns={
        "customer_id": "id",
        "valid_from": "time",
        "valid_to": "time",
        "available_at": "time",
        "is_deleted": "name",
    },
    required=("customer_id", "valid_from"),
    time="valid_from",
    arrival="available_at",
    is_wide=True,
)
EPISODES = Contract(
    columns={
        "customer_id": "id",
        "episode_id": "id",
        "episode_type": "name",
        "started_at": "time",
        "available_at": "time",
        "ended_at": "time",
        "end_available_at": "time",
    },
    required=("customer_id", "episode_id", "episode_type", "started_at"),
    time="started_at",
    arrival="available_at",
    type="episode_type",
)
IDENTITIES = Contract(
    columns={"visitor_id": "id", "customer_id": "id", "linked_at": "time", "available_at": "time"},
    required=("visitor_id", "customer_id", "linked_at"),
    time="linked_at",
    arrival="available_at",
)
WATERMARKS = Contract(
    columns={"event_type": "name", "complete_through": "time", "recorded_at": "time"},
    required=("event_type", "complete_through", "recorded_at"),
    time="complete_through",
    arrival="recorded_at",
    type="event_type",
)
CONTRACTS = {
    "events": EVENTS,
    "attributes": ATTRIBUTES,
    "episodes": EPISODES,
    "identities": IDENTITIES,
    "watermarks": WATERMARKS,
}

# The ids by which rows are gathered into people, orders and events.
ID_COLUMNS = ("customer_id", "visitor_id", "order_id", "event_id")

TIME_FORMATS = (
    "day_first",
    "month_first",
    "epoch_seconds",
    "epoch_milliseconds",
    "epoch_microseconds",
    "excel_days",
)


class Sql(Declaration):
    """A column that is computed from the source's own columns."""

    sql: Text = key(..., "A SQL expression over one row, such as `quantity * price`.")


class Csv(Declaration):
    """How a text file is laid out, where Landmark cannot tell by looking."""

    delim: str | None = key(None, "The character between cells.", unset="found from the header")
    quote: str = key('"', 'The character around a cell that holds the delimiter, or `""` for none.')
    escape: str | None = key(None, "The character before a quote inside a quoted cell.", unset="as `quote`")
    skip: CountOrZero | None = key(None, "How many lines stand above the header.", unset="found")
    encoding: str | None = key(
        None,
        "The file's encoding, such as `windows-1252` or `utf-16`.",
        unset="Unicode, or else Windows-1252",
    )
    names: Texts = key([], "The names of the columns, for a file with no header.")


def _column_origin(value: Any) -> Any:
    if isinstance(value, Mapping) and list(value) == ["sql"]:
        return Sql.model_validate(value)
    if not isinstance(value, str | Sql | None):
        raise Problem(' needs a column name in quotes, {sql: "..."} or null.')
    return value


def _row_type(value: Any) -> Any:
    if isinstance(value, Mapping) and value:
        return {str(name): text(condition) for name, condition in value.items()}
    if not isinstance(value, str):
        raise Problem(" must be one name, or a mapping from names to SQL conditions.")
    return value


def _time_format(value: str) -> str:
    if "%" not in value and value not in TIME_FORMATS:
        raise Problem(unknown_choice(value, [*TIME_FORMATS, "a pattern such as %d/%m/%y"]))
    return value


def _id_columns(ids: dict[str, list[str]]) -> dict[str, list[str]]:
    for name in ids:
        if name not in ID_COLUMNS:
            raise Problem(unknown_key(name, ID_COLUMNS))
    return ids


Ids = Annotated[
    dict[str, Texts], named('an id column to ids, such as {customer_id: ["0"]}.'), AfterValidator(_id_columns)
]
Columns = Annotated[
    dict[str, Annotated[str | Sql | None, spelled(_column_origin, str | Sql | None)]],
    named("Landmark's column names to yours, such as {customer_id: Customer ID}."),
]
RowType = Annotated[str | dict[str, str], spelled(_row_type, str | dict[str, Scalar])]

_ROW_TYPE = "One name for every row, or names with SQL conditions, of which the first that holds wins."
_BACKFILL = "Rows that arrived up to this moment count as known when they happened."


class Source(Declaration):
    """One table or file of an input. A name or a path alone stands for `{from: ...}`."""

    input: ClassVar[str]
    # A listing of no fields differs from no listing, which in a snapshot takes every column.
    null_means: ClassVar[dict[str, Any]] = {"fields": []}

    origin: str = key(
        ...,
        "The name of a model, seed or source table, or the path of a file. A path may hold `*` and "
        "`{{ env_var(...) }}`; a relative one starts where dbt runs.",
        alias="from",
    )
    connection: Name | None = key(
        None,
        "The [warehouse](warehouses.md) of which `from` is a table, written `schema.table`: a target in your "
        "`profiles.yml`, or `profile.target` for another profile.",
    )
    source: str | None = key(None, "The dbt source that `from` is a table of.")
    package: str | None = key(None, "The dbt package that `from` is a model of.", unset="your project")
    columns: Columns = key(
        {},
        "Landmark's name for a column, to yours, to `{sql: ...}`, or to `null` to ignore an optional column.",
        unset="matched by name",
    )
    where: str | None = key(
        None,
        "A SQL condition. Rows that fail it are not read, but a later version that fails it withdraws its event or episode.",
    )
    numbers: Texts = key([], "Text columns that your SQL uses as numbers.")
    placeholder_ids: Ids = key(
        {},
        'Ids that stand for nobody, by column, such as `{customer_id: ["WALK-IN"]}`. They are read as empty.',
        unset="found, such as `guest`, or a `0` that is far more common than other ids",
    )
    real_ids: Ids = key(
        {}, 'Ids that look like placeholders and are not, by column, such as `{customer_id: ["0"]}`.'
    )
    timezone: Zone = key(
        "UTC", "The zone of this source's times that carry none.", unset="`landmark_timezone`"
    )
    time_format: Annotated[str, AfterValidator(_time_format)] | None = key(
        None,
        f"How times are written: {', '.join(f'`{name}`' for name in TIME_FORMATS)}, or a `strptime` pattern.",
        unset="found, if there is one reading",
    )
    decimal_separator: Literal[".", ","] | None = key(
        None, "The mark before the decimals of a number.", unset="found, if there is one reading"
    )
    csv: Csv = key(Csv(), "The layout of a text file.", unset="found")
    sheet: Text | None = key(
        None,
        "The sheet of an .xlsx file. `*` stands for any text, to read several.",
        unset="the one that has the columns",
    )

    _number: int = PrivateAttr(1)
    _is_alone: bool = PrivateAttr(True)
    _has_own_zone: bool = PrivateAttr(False)

    @classmethod
    def expand(cls, written: Any) -> Any:
        return {"from": written} if isinstance(written, str) else written

    @field_validator("origin")
    @classmethod
    def _is_named(cls, origin: str) -> str:
        if not origin:
            raise Problem(" is empty. Give the name of a model, seed or source table, or the path of a file.")
        return origin

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if self.connection and (self.source or self.package):
            raise Problem(
                " names a connection, so it takes no `source` or `package`. Write `from` as schema.table."
            )
        return self

    def placed(self, number: int, count: int, timezone: str) -> Self:
        """This source as one of the `count` that its input has, in a project with the given zone."""
        has_own_zone = "timezone" in self.model_fields_set
        placed = self.model_copy(update={} if has_own_zone else {"timezone": timezone})
        placed._number, placed._is_alone, placed._has_own_zone = number, count == 1, has_own_zone
        return placed

    @property
    def has_own_zone(self) -> bool:
        return self._has_own_zone

    @property
    def number(self) -> int:
        """Its position among its input's sources, from 1. Rows carry it as `source_no`."""
        return self._number

    @property
    def label(self) -> str:
        return f"{self.source}.{self.origin}" if self.source else self.origin

    @property
    def var(self) -> str:
        """Where it is declared, such as `landmark_events (source 2)`."""
        return f"landmark_{self.input}" + ("" if self._is_alone else f" (source {self._number})")

    @property
    def place(self) -> str:
        """What a message about its data calls it."""
        return f"{self.var} '{self.label}'"

    @property
    def is_file(self) -> bool:
        """No model or seed has a dot or a slash in its name."""
        return not (self.source or self.connection) and bool(re.search(r"[./\\]", self.origin))

    @property
    def row_type(self) -> str | dict[str, str] | None:
        """What is declared for its contract's `type` column: a name, or names with conditions."""
        column = CONTRACTS[self.input].type
        return getattr(self, column) if column else None

    @property
    def listed_fields(self) -> list[str] | None:
        """Its `fields`, or None where they are not listed or its input has none."""
        return getattr(self, "fields", None)

    @property
    def backfill_end(self) -> Moment | None:
        """Its `backfilled_until`, or None where that is not set or its input has none."""
        return getattr(self, "backfilled_until", None)


class EventSource(Source):
    """A table or file with a row for each thing that a customer did."""

    input = "events"

    event_type: RowType | None = key(None, _ROW_TYPE, unset="the column")
    backfilled_until: Moment | None = key(None, _BACKFILL)
    doubled_days: Literal["drop", "keep"] | None = key(
        None,
        "For a day on which every row comes twice: `drop` the copies however few the rows, or `keep` them as real.",
        unset="dropped with an alert, if the day has enough customers to tell",
    )
    one_currency: Annotated[bool, Unversioned] = key(
        False, "The values are all in the project's one currency, whatever a currency column or sign says."
    )


class AttributeSource(Source):
    """A table or file of what was true of a customer from when, such as their plan."""

    input = "attributes"

    attribute: RowType | None = key(None, _ROW_TYPE, unset="the column")
    fields: Texts | None = key(
        None,
        "For a table with a column per attribute: the columns that are attributes.",
        unset="in a dbt snapshot, every other column that is not a time",
    )
    backfilled_until: Moment | None = key(None, _BACKFILL)


class EpisodeSource(Source):
    """A table or file of things with a start and perhaps an end, such as subscriptions or loans."""

    input = "episodes"

    episode_type: RowType | None = key(None, _ROW_TYPE, unset="the column")
    fields: Texts | None = key(
        None,
        "The columns that were known at an episode's start, and have not changed since. They become features.",
        unset="none",
    )
    backfilled_until: Moment | None = key(None, _BACKFILL)


class IdentitySource(Source):
    """A table or file that says which anonymous visitor turned out to be which customer."""

    input = "identities"

    backfilled_until: Moment | None = key(None, _BACKFILL)


class WatermarkSource(Source):
    """A table or file in which your loader states how far each event type is complete."""

    input = "watermarks"

    event_type: RowType | None = key(None, _ROW_TYPE, unset="the column")


SOURCES: dict[str, type[Source]] = {
    each.input: each
    for each in (EventSource, AttributeSource, EpisodeSource, IdentitySource, WatermarkSource)
}
