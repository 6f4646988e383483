"""Declaring a task that ranks."""

import pytest

from landmark.errors import Refusal
from landmark.plan import versions
from landmark.plan.campaigns import Campaign
from landmark.plan.tasks import Task

PLAIN = {"event": "purchase", "horizon_days": 28}
PER = PLAIN | {"per": "category"}


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"label": PLAIN | {"per": "colour"}}, "Use one of: category, item_id"),
        ({"label": PLAIN | {"only_new": True}}, "only_new goes with `per"),
        ({"label": PLAIN, "top": 5}, "top goes with `per`"),
        ({"label": PER | {"agg": "sum"}}, "Remove absent"),
        ({"label": PER | {"absent": True}}, "Remove absent"),
        ({"label": PER | {"indeterminate": "refund"}}, "Remove absent"),
        ({"label": PER, "population": {"episode": "loan"}}, "Remove its event or episode"),
        ({"label": PER, "predict": "value"}, "Remove predict"),
        ({"label": PER, "families": "purchases"}, "Add it to families"),
        ({"label": PER, "top": 101}, "raise candidates"),
    ],
)
def test_a_contradiction_is_refused_with_its_remedy(written, words):
    with pytest.raises(Refusal, match=words):
        Task.declared("next", written)


def test_it_learns_monthly_and_scores_weekly_unless_told():
    task = Task.from_json(Task.declared("next", {"label": PER}).to_json())
    assert (task.every, task.score_every, task.predict) == ("month", "week", [])
    told = Task.declared("next", {"label": PER, "every": "week"})
    assert (told.every, told.score_every) == ("week", None)


def test_top_trains_nothing_again_and_the_rest_does():
    tasks = [
        {"label": PER},
        {"label": PER, "top": 3},
        {"label": PER, "candidates": 50},
        {"label": PER | {"only_new": True}},
        {"label": PER | {"per": "item_id"}},
    ]
    first, *rest = (versions.declaration_version(Task.declared("next", each), "") for each in tasks)
    assert [each == first for each in rest] == [True, False, False, False]


def test_only_a_task_that_ranks_can_be_aimed():
    campaign = Campaign.read({"task": "next", "aim_at": "Tea"}, "offer")
    with pytest.raises(Refusal, match="needs a task with `per`"):
        campaign.check_against(Task.declared("next", {"label": PLAIN}), "offer")
