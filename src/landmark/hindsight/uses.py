"""Which supplied columns each task depends on without vouching for them."""

from dataclasses import dataclass

from landmark.plan.columns import Dimension, Family
from landmark.plan.settings import Settings
from landmark.plan.tasks import Task


@dataclass(frozen=True)
class Uses:
    """A task vouches for a column by naming it in `trusted_inputs`, or by naming a feature declared on it."""

    task: Task
    settings: Settings

    def reads_field(self, name: str) -> bool:
        return bool(self.task.population.episode) and self._may_read("decision", name)

    def reads_attribute(self, name: str) -> bool:
        is_built_in = self.settings.default_features and name not in self.settings.skip_attributes
        declared = self.declared_on(name)
        if any(self._trusts(each.name) for each in declared):
            return False
        families: list[Family] = [each.family for each in declared]
        if is_built_in:
            families.append("relationship")
        return any(self._may_read(family, name) for family in families)

    def selects_by(self, attribute: str) -> bool:
        return attribute in self.task.population.attributes and not self._trusts(attribute)

    def declared_on(self, attribute: str) -> list[Dimension]:
        features = self.settings.declared_features
        return [each for each in features if isinstance(each, Dimension) and each.attribute == attribute]

    def _may_read(self, family: Family, name: str) -> bool:
        return family in (self.task.families or [family]) and not self._trusts(name)

    def _trusts(self, name: str) -> bool:
        return name.lower() in map(str.lower, self.task.trusted_inputs)
