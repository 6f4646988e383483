"""The names that declarations expect to find in the data. A mistyped one would silently match nothing."""

from collections.abc import Collection

from landmark.errors import Refusal
from landmark.plan.columns import Aggregated, Dimension
from landmark.plan.settings import Settings

_MOST_NAMES_SHOWN = 30


def named_event_types(settings: Settings) -> dict[str, str]:
    """Each event type that a task or a feature names, with a place where it does."""
    places: dict[str, str] = {}
    for feature in settings.declared_features:
        if isinstance(feature, Aggregated) and feature.declared:
            places |= dict.fromkeys(feature.selection.events, f"landmark_features.{feature.declared.name}")
    for task in settings.tasks.values():
        label, population, targeting = task.label, task.population, task.targeting
        types = [*label.events, *label.unclear_outcomes.events, *population.event]
        types += [*population.has, *population.lacks, *targeting.has, *targeting.lacks]
        places |= dict.fromkeys(types, task.place)
    return places


def named_attributes(settings: Settings) -> dict[str, str]:
    places: dict[str, str] = {}
    for task in settings.tasks.values():
        places |= dict.fromkeys(
            [*task.population.attributes, *task.targeting.attributes, *task.segments], task.place
        )
    for feature in settings.declared_features:
        if isinstance(feature, Dimension) and feature.declared:
            places[feature.attribute] = f"landmark_features.{feature.declared.name}"
    return places


def named_episode_types(settings: Settings) -> dict[str, str]:
    return {
        task.population.episode: task.place for task in settings.tasks.values() if task.population.episode
    }


def check_names_in_data(
    settings: Settings,
    attributes: Collection[str | None],
    episode_types: Collection[str | None],
    types_sharing_an_id: tuple[str, str] | None = None,
) -> None:
    """Stops where a declaration names an attribute or an episode type that no row has.

    It also stops if two episode types of one customer share an id, since a row's key would then be ambiguous.
    """
    for kind, var, named, values in [
        ("attribute", "landmark_attributes", named_attributes(settings), attributes),
        ("episode type", "landmark_episodes", named_episode_types(settings), episode_types),
    ]:
        found = sorted({value for value in values if value})
        for name, place in named.items():
            if name not in found:
                shown = ", ".join(found[:_MOST_NAMES_SHOWN])
                remedy = f"Name one of: {shown}." if found else "Set that var to a table that has it."
                raise Refusal(f"{place} names the {kind} '{name}', which {var} lacks. {remedy}")
    if types_sharing_an_id:
        one, other = types_sharing_an_id
        raise Refusal(
            f"a customer has one episode_id for both a '{one}' and a '{other}'. Give each type ids of its own, "
            """such as episode_id: {sql: "'loan-' || id"} in the mapping of landmark_episodes."""
        )
