"""The part of the plan that also depends on what the data has, as JSON for the SQL models to loop over."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from landmark.plan import versions
from landmark.plan.catalog import catalog
from landmark.plan.columns import Aggregated, Feature
from landmark.plan.customer_features import Term, customer_features, telemetry_features
from landmark.plan.episode_features import LINE_HISTORIES, activity_plan, episode_features, line_features
from landmark.plan.grids import micros
from landmark.plan.ledger import Stream, ledger_plan
from landmark.plan.pair_features import PairPlan
from landmark.plan.settings import Settings
from landmark.plan.supplied import Column, FeatureModel


def feature_plan(
    settings: Settings,
    vocabulary: Sequence[Term],
    episode_columns: Sequence[Column] = (),
    feature_models: Sequence[FeatureModel] = (),
) -> dict[str, Any]:
    """`episode_columns` are all those of `landmark__input_episodes`."""
    of_customers = customer_features(settings, vocabulary)
    of_lines = line_features(settings)
    pairs = PairPlan(settings)
    of_episodes = episode_features(settings, episode_columns, [*of_customers, *of_lines, *pairs.features])
    supplied = [feature for model in feature_models for feature in model.features]
    taken = {feature.name for feature in [*of_customers, *of_episodes, *supplied]}
    event_types = [term.word for term in vocabulary if term.kind == "event"]
    activity = activity_plan(settings, event_types, episode_columns, taken)
    telemetry = telemetry_features(of_customers)
    ledger = ledger_plan(of_customers)
    pause_us = micros(settings.session_minutes / 1440)
    checksums = [model.checksum for model in feature_models]
    plan = {
        "features": _dicts(of_customers),
        "feature_version": versions.feature_version(settings, of_customers, checksums),
        "streams": ledger.streams,
        "totals": ledger.totals,
        "formulas": ledger.formulas,
        "has_keys": ledger.has_keys,
        "pause_us": pause_us,
        "stream_types": [row for stream in ledger.streams for row in _stream_types(stream, pause_us)],
        "telemetry": _dicts(telemetry),
        **_feed_windows(of_customers),
        "line_features": _dicts(of_lines),
        "line_histories": {history.level: history.entity for history in LINE_HISTORIES},
        "episode_features": _dicts(of_episodes),
        "episode_activity": activity.as_dict(),
        "pairs": pairs.as_dict(),
        "feature_models": [
            {
                "name": model.name,
                "key": model.key,
                "is_per_episode": model.is_per_episode,
                "features": _dicts(model.features),
            }
            for model in feature_models
        ],
        "catalog": catalog(
            settings,
            of_customers,
            of_lines,
            [*of_episodes, *activity.features],
            pairs.features,
            feature_models,
        ),
    }
    return to_jsonable_python(plan)


def _dicts(features: Iterable[Feature]) -> list[dict[str, Any]]:
    return [feature.as_dict() for feature in features]


def _stream_types(stream: Stream, pause_us: int) -> list[dict[str, Any]]:
    """A stream needs no event older than its longest window, plus the pause that tells if a session opens."""
    reach_us = micros(stream.days) + pause_us if stream.days else None
    return [
        {"stream_no": stream.stream_no, "unit": stream.unit, "event_type": each, "reach_us": reach_us}
        for each in stream.events
    ]


def _feed_windows(features: Iterable[Feature]) -> dict[str, Any]:
    """The windows that a gap can make unknown. Features over the same feeds and whole days share one."""
    numbers: dict[tuple[tuple[str, ...], int], int] = {}
    window_numbers = {
        each.name: numbers.setdefault((each.selection.events, math.ceil(each.days)), len(numbers) + 1)
        for each in features
        if isinstance(each, Aggregated) and each.days
    }
    rows = [
        {"window_no": number, "feed": feed, "window_days": days}
        for (feeds, days), number in numbers.items()
        for feed in feeds
    ]
    return {"window_numbers": window_numbers, "feed_windows": rows}
