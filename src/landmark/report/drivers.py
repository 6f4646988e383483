"""The inputs that move a task's scores most, which way, and for which values."""

import json
from dataclasses import dataclass

from landmark.learning import phrases
from landmark.learning.directions import Band
from landmark.learning.names import capitalised
from landmark.report.content import Row, TaskResults

_SHOWN = 4
_DIRECTIONS = {
    "up": "Higher values raise the score.",
    "down": "Higher values lower the score.",
    "mixed": "It goes both ways.",
    "by_value": "It depends on the value.",
}
_PLACES = {
    2: ["low", "high"],
    3: ["low", "middle", "high"],
    4: ["lowest", "low", "high", "highest"],
    5: ["lowest", "low", "middle", "high", "highest"],
}


@dataclass(frozen=True)
class Driver:
    """Each of `effects` is a group of values, with its push from -1 to 1 on a scale that the task's drivers share."""

    feature: str
    name: str
    importance: float
    direction: str
    effects: list[tuple[str, float]]


def drivers(task: TaskResults) -> list[Driver]:
    shown = [(row, json.loads(row["bands"] or "[]")) for row in task.drivers[:_SHOWN]]
    scale = max((abs(band["effect"]) for _, bands in shown for band in bands), default=0) or 1
    return [_driver(row, bands, scale) for row, bands in shown]


def _driver(row: Row, bands: list[Band], scale: float) -> Driver:
    description = row["description"] or row["feature"]
    places = iter(_PLACES.get(sum("low" in band for band in bands), ["any"]))
    is_plain = phrases.has_plain_values(description)

    def label(band: Band) -> str:
        if "low" not in band:
            return band.get("value", "none")
        if not is_plain:
            return next(places)
        return " to ".join(dict.fromkeys(phrases.number(band[end]) for end in ("low", "high")))

    return Driver(
        row["feature"],
        capitalised(phrases.plain_name(description)),
        row["importance"],
        _DIRECTIONS.get(row["direction"], "" if bands else "Its direction is shown after the next training."),
        [(label(band), band["effect"] / scale) for band in bands],
    )
