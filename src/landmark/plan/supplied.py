"""Columns that the user supplies as they are: the fields of episodes, and feature models."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from landmark.errors import Refusal
from landmark.plan.columns import Copied, Family

_NUMERIC_TYPE = re.compile(r"int\b|integer|float|double|real|decimal|numeric|bool|long", re.IGNORECASE)
_SPINE_KEY = ("task", "customer_id", "episode_id", "as_of")


@dataclass(frozen=True)
class Column:
    """A column of a table, with its type as the engine's SQL names it, such as `BIGINT`."""

    name: str
    dtype: str


def copied(columns: Iterable[Column], besides: Collection[str], family: Family) -> list[Copied]:
    return [
        Copied(
            name=column.name.lower(),
            family=family,
            description=column.name.replace("_", " "),
            column=column.name,
            type="number" if _NUMERIC_TYPE.search(column.dtype) else "text",
        )
        for column in columns
        if column.name.lower() not in besides
    ]


@dataclass(frozen=True)
class FeatureModel:
    """One of `landmark_feature_models`, with dbt's checksum of its SQL. It has no columns until it is built."""

    name: str
    columns: Sequence[Column]
    checksum: str

    @property
    def key(self) -> list[str]:
        """The columns of the spine's key that it has."""
        names = {column.name.lower() for column in self.columns} or {"customer_id", "as_of"}
        if not {"customer_id", "as_of"} <= names:
            raise Refusal(
                f"the feature model {self.name} needs the columns customer_id and as_of. "
                "Select them from landmark__spine."
            )
        return [name for name in _SPINE_KEY if name in names]

    @property
    def is_per_episode(self) -> bool:
        """Whether its rows belong to a line or an episode, and not to a customer."""
        return "episode_id" in self.key or "task" in self.key

    @property
    def features(self) -> list[Copied]:
        return copied(self.columns, self.key, "custom")
