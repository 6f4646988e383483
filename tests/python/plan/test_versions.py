"""Stored models go on serving only while the same declarations give the same hashes."""

import json
from pathlib import Path
from typing import Annotated

import pytest
import yaml

from landmark.plan import customer_features, features, versions
from landmark.plan import settings as settings_module
from landmark.plan.base import Unversioned, as_list, key, spelled
from landmark.plan.customer_features import Term
from landmark.plan.feature_plan import feature_plan
from landmark.plan.inputs import EventSource
from landmark.plan.labels import Label
from landmark.plan.populations import Population, Targeting
from landmark.plan.settings import Settings
from landmark.plan.supplied import Column, FeatureModel
from landmark.plan.tasks import Task

HERE = Path(__file__).parent
CASES = yaml.safe_load((HERE / "first_release.yml").read_text(encoding="utf-8"))
FIRST_RELEASE = json.loads((HERE / "first_release.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def first_demo(monkeypatch):
    """The demo as the first release declared it, and the library as it had it."""
    monkeypatch.setattr(customer_features, "outcome_features", lambda *_: [])
    demo = settings_module._demo()
    demo["tasks"]["subscription_churn"]["label"] = {"episode_ends": True, "horizon_days": 30}
    del demo["tasks"]["next_product"]
    monkeypatch.setattr(settings_module, "_demo", lambda: dict(demo))


def all_versions(case, settings_class=Settings):
    settings = settings_class.declared(case["vars"], case.get("is_demo", False))
    vocabulary = [Term("event", word) for word in case["event_types"]]
    vocabulary += [Term("attribute", word) for word in case.get("attributes", [])]
    models = [
        FeatureModel(name, [Column(*each) for each in model["columns"].items()], model["checksum"])
        for name, model in case.get("feature_models", {}).items()
    ]
    plan = feature_plan(settings, vocabulary, [], models)
    input_version = versions.input_version(
        settings, {f"model.shop.{each.name}": each.checksum for each in models}
    )
    return {
        "input_version": input_version,
        "feature_version": plan["feature_version"],
        "tasks": {
            name: {
                "definition": versions.definition_version(task),
                "eligibility": versions.eligibility_version(task),
                "question": versions.question_version(task),
                "declaration": versions.declaration_version(task, input_version),
            }
            for name, task in settings.tasks.items()
        },
        "signatures": {row["feature"]: row["definition"] for row in plan["catalog"] if row["is_declared"]},
    }


@pytest.mark.parametrize("name", CASES)
def test_versions_are_those_of_the_first_release(name):
    assert all_versions(CASES[name]) == FIRST_RELEASE[name]


@pytest.mark.parametrize("name", CASES)
def test_a_task_survives_being_stored(name):
    for task in Settings.declared(CASES[name]["vars"], CASES[name].get("is_demo", False)).tasks.values():
        restored = Task.from_json(task.to_json())
        assert restored == task
        assert versions.declaration_version(restored, "") == versions.declaration_version(task, "")


class LaterLabel(Label):
    added: int = key(1, "A later key.")


class LaterPopulation(Population):
    added: int = key(1, "A later key.")


class LaterTargeting(Targeting):
    added: int = key(1, "A later key.")


class LaterTask(Task):
    label: LaterLabel
    population: LaterPopulation = LaterPopulation()
    targeting: LaterTargeting = LaterTargeting()
    added: int = key(1, "A later key.")
    note: Annotated[int, Unversioned] = key(1, "A later key that changes no model.")

    def as_dict(self):
        filled = super().as_dict()
        return filled | {"added": self.added, "label": filled["label"] | {"added": self.label.added}}


class LaterSource(EventSource):
    added: int = key(1, "A later key.")


class LaterFeature(features.EventFeature):
    added: int = key(1, "A later key.")


class LaterSettings(Settings):
    events: Annotated[list[LaterSource], spelled(as_list, list)] = key([], "With a later key.")
    tasks: Annotated[dict[str, LaterTask], *Settings.model_fields["tasks"].metadata] = key(
        {}, "With later keys."
    )
    added: int = key(1, "A later var.")


@pytest.fixture
def later(monkeypatch):
    """The settings of a release that has added a key to each kind of declaration."""
    monkeypatch.setattr(features, "EventFeature", LaterFeature)
    return LaterSettings


@pytest.mark.parametrize("name", CASES)
def test_a_later_key_changes_nothing_while_it_is_unset(later, name):
    assert all_versions(CASES[name], later) == FIRST_RELEASE[name]


def changed_by(settings_class, path, value):
    """The names of the versions that setting one key changes."""
    variables = {
        "events": {"from": "orders"},
        "features": {"f": {"event": "purchase", "agg": "sum"}},
        "tasks": {
            "t": {"population": {}, "targeting": {}, "label": {"event": "purchase", "horizon_days": 7}}
        },
    }

    def flat():
        found = all_versions({"vars": variables, "event_types": []}, settings_class)
        return found.pop("tasks")["t"] | found

    before = flat()
    *parents, name = path.split(".")
    mapping = variables
    for parent in parents:
        mapping = mapping[parent]
    mapping[name] = value
    return {version for version, after in flat().items() if after != before[version]}


@pytest.mark.parametrize(
    ("path", "changed"),
    [
        ("added", "input_version declaration"),
        ("events.added", "input_version declaration"),
        ("features.f.added", "input_version declaration feature_version signatures"),
        ("tasks.t.added", "declaration"),
        ("tasks.t.note", ""),
        ("tasks.t.label.added", "definition question declaration"),
        ("tasks.t.population.added", "definition eligibility question declaration"),
        ("tasks.t.targeting.added", "eligibility"),
    ],
)
def test_a_later_key_counts_only_where_it_differs_from_its_default(later, path, changed):
    assert changed_by(later, path, 1) == changed_by(later, path, None) == set()
    assert changed_by(later, path, 2) == set(changed.split())


@pytest.mark.parametrize(
    ("path", "value"),
    [("accept", "3f9a01"), ("now", "2024-01-01"), ("max_features", 9), ("tasks.t.score_every", "day")],
)
def test_what_changes_no_model_changes_no_version(path, value):
    assert changed_by(Settings, path, value) == set()
