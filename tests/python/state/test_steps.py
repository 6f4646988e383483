"""Which steps of a run, built by several dbt commands, are out of date."""

from datetime import datetime

import pytest

from landmark.publishing.steps import stale_steps

PARENTS = {"events": [], "features": ["events"], "audit": ["features"], "gate": ["audit"]}


@pytest.mark.parametrize(
    ("hours", "selected", "stale"),
    [
        ({}, PARENTS, []),
        ({"events": 1, "features": 2, "audit": 2}, ["gate"], []),
        ({"events": 1, "features": 1}, ["gate"], ["audit"]),
        ({"events": 1, "features": 1, "gate": 1, "audit": 2}, [], ["gate"]),
        ({"features": 1, "audit": 1}, ["events", "gate"], ["features", "audit"]),
    ],
    ids=["one command", "stages", "no audit", "an audit after the gate", "through a stale parent"],
)
def test_a_step_must_be_no_older_than_its_parents(hours, selected, stale):
    steps = {
        name: {
            "name": name,
            "parents": parents,
            "is_selected": name in selected,
        }
        for name, parents in PARENTS.items()
    }
    assert stale_steps(steps, {name: datetime(2024, 1, 1, hour) for name, hour in hours.items()}) == stale
