"""What an inspection is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from landmark.engines.warehouse import Warehouse
from landmark.plan.profile import usable
from landmark.plan.settings import Settings
from landmark.plan.sources import InputPlan, SourcePlan
from landmark.plan.verdict import Finding


@dataclass(frozen=True)
class TypedInputs:
    """`warehouse` names typed rows by their input, such as `{events}`, and has `{doubled_days}`."""

    warehouse: Warehouse
    settings: Settings
    plans: Sequence[InputPlan]
    profile: pd.DataFrame

    def sources(self, input: str | None = None) -> list[SourcePlan]:
        return [source for plan in self.plans for source in plan.sources if input in (None, plan.input)]

    def has_events_column(self, name: str) -> bool:
        return any(name in source.mapped or name in source.fields for source in self.sources("events"))

    @property
    def event_types(self) -> set[str]:
        return set(usable(self.profile[self.profile.input == "events"]).row_type)


Inspection = Callable[[TypedInputs], Iterable[Finding]]
