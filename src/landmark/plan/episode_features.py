"""The columns of one purchase line or one episode.

Their formulas read the relations of `landmark__episode_features`: `decisions`, `lines`, `episodes`,
`announced_ends`, and one `<level>_history` for each of `LINE_HISTORIES`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from landmark.plan.columns import RESERVED_COLUMNS, Derived, Family, Feature, column_names
from landmark.plan.grids import DAY_US
from landmark.plan.inputs import EPISODES
from landmark.plan.settings import Settings
from landmark.plan.supplied import Column, copied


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
