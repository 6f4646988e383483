"""The columns that Landmark computes for a customer, which depend on what the data has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from landmark.errors import Refusal
from landmark.plan.columns import Aggregated, Dimension, Feature
from landmark.plan.library import library
from landmark.plan.outcome_history import outcome_features
from landmark.plan.settings import Settings


@dataclass(frozen=True)
class Term:
    """A row of `landmark__vocabulary`: an `event` type, or an `attribute` and how many categories it has."""

    kind: str
    word: str
    value_count: int = 0


def customer_features(settings: Settings, vocabulary: Iterable[Term]) -> list[Feature]:
    """The library's features, those of each task's outcome, then the declared ones, which win a clash of names."""
    terms = sorted(vocabulary, key=lambda term: term.word)
    event_types = [term.word for term in terms if term.kind == "event"]
    category_counts = {term.word: term.value_count for term in terms if term.kind == "attribute"}
    attributes = [word for word in category_counts if word not in settings.skip_attributes]

    built_in: list[Feature] = []
    if settings.default_features:
        built_in = library(settings.roles, event_types, attributes)
        built_in += [
            each for task in settings.tasks.values() for each in outcome_features(task, settings.roles)
        ]
    features = list({feature.name: feature for feature in built_in + settings.declared_features}.values())

    if len(features) > settings.max_features:
        raise Refusal(
            f"there would be {len(features)} features, and the limit is {settings.max_features}. Map the events "
            "to fewer types, set landmark_default_features: false, or raise landmark_max_features."
        )
    categories = {each.attribute for each in features if isinstance(each, Dimension) and each.is_text}
    for attribute, count in category_counts.items():
        if attribute in categories and count > settings.max_categories:
            raise Refusal(
                f"the attribute '{attribute}' has {count} categories, and the limit is {settings.max_categories}. "
                "List it in landmark_skip_attributes, or raise landmark_max_categories."
            )
    return features


def telemetry_features(features: Sequence[Feature]) -> list[Aggregated]:
    """The features whose zero means nothing until their feed is as old as their window: usage, and its trajectory."""
    windowed = [each for each in features if isinstance(each, Aggregated) and each.days]
    usage = [each for each in windowed if each.family == "usage"]
    feeds = {each.selection.events for each in usage}
    return usage + [
        each for each in windowed if each.family == "trajectory" and each.selection.events in feeds
    ]
