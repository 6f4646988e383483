"""How each source of an input is to be read, settled before any of its rows is typed."""

from landmark.plan.sources.inputs import InputPlan, plan_input
from landmark.plan.sources.source import SourcePlan

__all__ = ["InputPlan", "SourcePlan", "plan_input"]
