"""The rows of `landmark__feature_catalog`. Only the columns that it lists reach a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from landmark.errors import Refusal
from landmark.plan import versions
from landmark.plan.columns import RESERVED_COLUMNS, Aggregated, Dimension, Feature
from landmark.plan.episode_features import Activity
from landmark.plan.pair_features import OfPair
from landmark.plan.settings import Settings
from landmark.plan.supplied import FeatureModel

_OF_CUSTOMERS, _OF_EPISODES = "landmark__features", "landmark__episode_features"


@dataclass(frozen=True)
class CatalogRow:
    feature: str
    relation: str
    family: str
    source: str
    aggregate: str
    window_days: float | None
    data_type: str
    description: str
    is_declared: bool
    definition: str


def catalog(
    settings: Settings,
    of_customers: Sequence[Feature],
    of_lines: Sequence[Feature],
    of_episodes: Sequence[Feature],
    of_pairs: Sequence[Feature],
    feature_models: Sequence[FeatureModel],
) -> list[CatalogRow]:
    """A model reads both feature tables side by side, so a name may stand in only one."""
    rows = {feature.name: _computed(feature, _OF_CUSTOMERS, "other features") for feature in of_customers}
    for features, source, owner in [
        (of_lines, "purchase lines", "a purchase line"),
        (of_episodes, "episodes", "an episode"),
        (of_pairs, "candidates", "a candidate"),
    ]:
        for feature in features:
            if feature.name in rows:
                raise Refusal(
                    f"the feature '{feature.name}' has the name of {owner}'s own feature. Rename it."
                )
            rows[feature.name] = _computed(feature, _OF_EPISODES, source)

    definition = versions.supplied_definition(settings, [model.checksum for model in feature_models])
    for model in feature_models:
        for row in _supplied(model, definition):
            if row.feature in rows or row.feature in RESERVED_COLUMNS:
                raise Refusal(
                    f"the feature model {model.name} has the column '{row.feature}', which is taken. Rename it."
                )
            rows[row.feature] = row
    return list(rows.values())


def _computed(feature: Feature, relation: str, source: str) -> CatalogRow:
    aggregate = "value" if feature.family == "decision" else "formula"
    if isinstance(feature, Aggregated):
        source, aggregate = ", ".join(feature.selection.events), feature.agg
    elif isinstance(feature, Activity):
        source, aggregate = ", ".join(feature.events), feature.agg
    elif isinstance(feature, OfPair):
        aggregate = "popularity" if feature.is_shared else "pair"
    elif isinstance(feature, Dimension):
        source, aggregate = feature.attribute, "value"
    return CatalogRow(
        feature=feature.name,
        relation=relation,
        family=feature.family,
        source=source,
        aggregate=aggregate,
        window_days=feature.days,
        data_type="text" if feature.is_text else "number",
        description=feature.description,
        is_declared=feature.declared is not None,
        definition=versions.feature_definition(feature),
    )


def _supplied(model: FeatureModel, definition: str) -> Iterator[CatalogRow]:
    for feature in model.features:
        yield CatalogRow(
            feature=feature.name,
            relation=_OF_EPISODES if model.is_per_episode else _OF_CUSTOMERS,
            family=feature.family,
            source=model.name,
            aggregate="supplied",
            window_days=None,
            data_type=feature.type,
            description=feature.description,
            is_declared=True,
            definition=definition,
        )
