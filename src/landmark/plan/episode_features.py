"""The columns of one purchase line or one episode.

Their formulas read the relations of `landmark__episode_features`: `decisions`, `lines`, `episodes`,
`announced_ends`, `activity`, and one `<level>_history` for each of `LINE_HISTORIES`.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from landmark.plan.columns import RESERVED_COLUMNS, Copied, Derived, Family, Feature, column_names
from landmark.plan.grids import DAY_US, HOUR_US, period
from landmark.plan.inputs import EPISODES
from landmark.plan.ledger import Total
from landmark.plan.settings import Settings
from landmark.plan.supplied import Column, copied
from landmark.plan.tasks import Task


@dataclass(frozen=True)
class History:
    """The earlier lines that share something with a line. `entity` is the SQL for what they share."""

    level: str
    words: str
    entity: str
    family: Family


LINE_HISTORIES = (
    History("item", "this product", "'item:' || item_id", "product"),
    History("category", "this category", "'category:' || category", "product"),
    History("customer", "this customer", "'customer:' || customer_id", "purchases"),
    History(
        "customer_item", "this customer and product", "'both:' || md5(customer_id) || item_id", "product"
    ),
)

_LINE_FIELDS = (
    ("line_value", "lines.value", "value of the line"),
    ("line_quantity", "lines.quantity", "quantity"),
    ("line_price", "cast(lines.value as double) / nullif(lines.quantity, 0)", "unit price"),
    ("line_order_lines", "lines.order_lines", "lines in the order"),
    ("line_order_value", "lines.order_value", "value of the order"),
)


def line_features(settings: Settings) -> list[Feature]:
    """None, unless a task decides on events."""
    if not any(task.decided == "event" for task in settings.tasks.values()):
        return []
    return [
        *(
            Derived(name=name, formula=sql, description=words, family="decision")
            for name, sql, words in _LINE_FIELDS
        ),
        Derived(
            name="line_category",
            formula="lines.category",
            description="category",
            family="decision",
            type="text",
        ),
        *(feature for history in LINE_HISTORIES for feature in _of_history(history)),
    ]


def _of_history(history: History) -> list[Feature]:
    table = f"{history.level}_history"
    features: list[Feature] = []
    for days, suffix, span in [(90, "90d", "in the last 90 days"), (None, "all", "to date")]:
        bought, returned = f"{table}.bought_{suffix}", f"{table}.returned_{suffix}"
        features += [
            Derived(
                name=f"{history.level}_{name}_{suffix}",
                formula=formula,
                description=f"{words} for {history.words} {span}",
                family=history.family,
                days=days,
            )
            for name, formula, words in [
                ("lines", bought, "lines bought"),
                ("returns", returned, "lines returned"),
                # Ten more lines that were kept stop one early return from reading as a rate of 100%.
                ("return_rate", f"{returned} / ({bought} + 10)", "return rate"),
            ]
        ]
    relative_quantity = Derived(
        name=f"{history.level}_relative_quantity",
        formula=f"lines.quantity * {table}.bought_all / nullif({table}.quantity_all, 0)",
        description=f"quantity against the usual for {history.words}",
        family=history.family,
    )
    return [*features, relative_quantity]


def episode_features(
    settings: Settings, columns: Iterable[Column], others: Sequence[Feature]
) -> list[Feature]:
    """None, unless a task is about episodes.

    `columns` are those of `landmark__input_episodes`. A field is renamed if one of the `others` has its name.
    """
    if not any(task.population.episode for task in settings.tasks.values()):
        return []
    built_in = [
        Derived(
            name="episode_age",
            # No field's name starts with an underscore, so none can hide this column.
            formula=f"cast(decisions.as_of_us - episodes._started_us as double) / {DAY_US}",
            description="days since the start",
            family="relationship",
        ),
        Derived(
            name="episode_number",
            formula="episodes.episode_number",
            description="times this customer has started",
            family="relationship",
        ),
        Derived(
            name="episode_days_to_end",
            formula=f"cast(announced_ends.ended_us - decisions.as_of_us as double) / {DAY_US}",
            description="days until the announced end",
            family="relationship",
        ),
    ]
    fields = copied(columns, EPISODES.columns, "decision")
    taken = {*(feature.name for feature in [*others, *built_in]), *RESERVED_COLUMNS}
    names = column_names([field.name for field in fields], taken)
    return [*built_in, *(replace(field, name=names[field.name]) for field in fields)]


@dataclass(frozen=True, kw_only=True)
class Activity(Feature):
    """A column of `landmark__episode_activity`. `formula` reads the ledger's totals there, and `age_days`."""

    agg: str
    events: tuple[str, ...]
    formula: str

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"agg": self.agg, "formula": self.formula}


@dataclass(frozen=True, kw_only=True)
class Standing(Activity):
    """The rank of `formula` among comparable episodes. `column` is the field that they share, if there is one.

    It states no window, which keeps it from being watched for drift: the rank that ties share moves every week.
    """

    agg: str = "standing"
    column: str | None

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"column": self.column}


# With fewer rows than this, one episode more or less moves a standing by over a tenth.
MIN_PEERS = 10
_DAY_STREAM = 1

# Stored models know these by name, so a name must keep its meaning.
_MEASURES = (
    ("episode_events", "count", "events_all", "events since the start"),
    ("episode_active_days", "active_days", "active_days", "active days since the start"),
    ("episode_active_share", "formula", "active_days / age_days", "share of days active since the start"),
    ("episode_recency", "recency", "recency", "days since the episode's last activity"),
)
# Totals are ranked by the day, since episodes of one month differ in age.
_STANDINGS = (
    ("episode_standing_events", "events_all / age_days", "activity since the start"),
    ("episode_standing_days", "active_days / age_days", "active days since the start"),
    ("episode_standing_7d", "events_7d", "activity in the last 7 days"),
    ("episode_standing_28d", "events_28d", "activity in the last 28 days"),
    ("episode_standing_recency", "recency", "time since the last activity"),
)


@dataclass(frozen=True)
class ActivityPlan:
    """What `landmark__episode_activity` computes, and for which tasks."""

    tasks: list[Task]
    events: tuple[str, ...]
    peer_field: Copied | None
    features: list[Activity]

    def as_dict(self) -> dict[str, Any]:
        """`grain_us` is a step that has every snapshot, every window's edge and every midnight on a boundary."""
        if not self.features:
            return {}
        shared = period([task.grids for task in self.tasks])
        streams = {each: number for number, each in enumerate(self.events, _DAY_STREAM + 1)}
        all_types, names = tuple(streams.values()), column_names(self.events, ())
        return {
            "tasks": [task.name for task in self.tasks],
            "streams": [{"event_type": each, "stream_no": number} for each, number in streams.items()],
            "totals": [
                Total("active_days", (_DAY_STREAM,), "count", None),
                Total("recency", all_types, "latest", None),
                Total("events_all", all_types, "sum", None),
                Total("events_7d", all_types, "sum", 7),
                Total("events_28d", all_types, "sum", 28),
                *(Total(f"of_{names[each]}", (number,), "sum", None) for each, number in streams.items()),
            ],
            "period": shared,
            "grain_us": HOUR_US if shared.step_us % DAY_US else DAY_US,
            "peer_field": self.peer_field and self.peer_field.as_dict(),
            "min_peers": MIN_PEERS,
            "measures": {each.name: each.formula for each in self.features if not isinstance(each, Standing)},
            "standings": {each.name: each.formula for each in self.features if isinstance(each, Standing)},
        }


def activity_plan(
    settings: Settings, event_types: Iterable[str], columns: Iterable[Column], taken: Collection[str]
) -> ActivityPlan:
    """No features, unless the library is on and a task takes regular snapshots of episodes.

    `columns` are those of `landmark__input_episodes`. A feature whose name is `taken` gives way, so that the
    user's column keeps the name that stored models know it by.
    """
    tasks = [task for task in settings.tasks.values() if task.population.episode and task.decided == "grid"]
    events = tuple(sorted(set(event_types) - {*settings.roles["action"], *settings.roles["holdout"]}))
    if not (settings.default_features and tasks and events):
        return ActivityPlan([], (), None, [])
    field = next((each for each in copied(columns, EPISODES.columns, "decision") if each.is_text), None)
    features = [
        Activity(name=name, family="relationship", description=words, agg=agg, events=events, formula=formula)
        for name, agg, formula, words in _MEASURES
    ]

    def standing(name: str, formula: str, words: str, types: tuple[str, ...]) -> Standing:
        return Standing(
            name=name,
            family="relationship",
            description=f"{words}, ranked among comparable episodes",
            events=types,
            formula=formula,
            column=field.column if field else None,
        )

    features += [standing(*each, events) for each in _STANDINGS]
    # A rare type, such as an assignment handed in, is lost in the total of a common one, such as page views.
    for event_type, name in column_names(events, ()).items():
        words = f"{event_type.replace('_', ' ')} events since the start"
        features.append(
            standing(f"episode_standing_of_{name}", f"of_{name} / age_days", words, (event_type,))
        )
    return ActivityPlan(tasks, events, field, [each for each in features if each.name not in taken])
