"""The part of the plan that follows from the declarations alone, as JSON for the SQL models to loop over."""

from dataclasses import asdict
from typing import Any

from pydantic_core import to_jsonable_python

from landmark.plan import versions
from landmark.plan.customer_columns import customer_columns
from landmark.plan.gaps import gap_plan, occasional_feeds
from landmark.plan.grids import period
from landmark.plan.inputs import CONTRACTS, EVENTS, sql_type
from landmark.plan.population_rules import population_rules
from landmark.plan.selections import SPELLINGS
from landmark.plan.settings import Settings
from landmark.plan.tasks import Task

# The plan has these in other forms, or leaves them to Python.
_STRUCTURED_VARS = {*CONTRACTS, "tasks", "features", "event_roles", "campaigns", "expectations", "known_gaps"}


def declared_plan(settings: Settings) -> dict[str, Any]:
    tasks, roles = list(settings.tasks.values()), settings.roles
    campaigns = settings.campaigns.items()
    plan = {
        "settings": settings.model_dump(mode="json", exclude=_STRUCTURED_VARS),
        "roles": roles,
        "occasional_feeds": occasional_feeds(roles),
        "gaps": gap_plan(settings.known_gaps, roles),
        "contracts": {name: _contract(settings, name) for name in CONTRACTS},
        "event_fields": event_fields(settings),
        "period": period([task.grids for task in tasks]),
        "tasks": [task.as_dict() for task in tasks],
        "task_rows": [_task_row(task) for task in tasks],
        "grids": [
            asdict(grid) | {"task": task.name, "is_training_grid": position == 0}
            for task in tasks
            for position, grid in enumerate(task.grids)
        ],
        "population_rules": [rule for task in tasks for rule in population_rules(task)],
        "decision_types": [
            {"task": task.name, "event_type": each} for task in tasks for each in task.population.event
        ],
        "idle_models": _idle_models(tasks),
        "segments": [{"task": task.name, "attribute": each} for task in tasks for each in task.segments],
        "customer_columns": customer_columns(tasks),
        "task_feeds": [{"task": task.name, "feed": feed} for task in tasks for feed in task.feeds],
        "outcome_selections": [selection for task in tasks for selection in _outcome_selections(task)],
        "campaigns": [
            campaign.row(name, priority, settings.tasks[campaign.task])
            for priority, (name, campaign) in enumerate(campaigns, 1)
        ],
        "campaign_rules": [
            rule
            for name, campaign in campaigns
            for rule in campaign.rules(name, settings.tasks[campaign.task])
        ],
        "yes_words": SPELLINGS[True],
        "no_words": SPELLINGS[False],
    }
    return to_jsonable_python(plan)


def event_fields(settings: Settings) -> list[str]:
    """The columns that an event keeps beside its customer.

    Their order settles which of two versions of an event wins when both arrive at once.
    """
    leading = ["source_no", "event_id", "event_type", EVENTS.time, EVENTS.arrival]
    columns = settings.contract("events").columns
    return leading + [name for name in columns if name not in [*leading, "customer_id"]]


def _idle_models(tasks: list[Task]) -> list[str]:
    """Those that are empty whatever the data, since no task is of their kind. Time travel need not rebuild them."""
    needs = {
        "picks holdings popularity affinities candidates peer_shares pair_features": any(
            task.label.per for task in tasks
        ),
        "lines cancellations near_lines returns": any(task.decided == "event" for task in tasks),
        "episode_decisions episode_activity departures": any(task.population.episode for task in tasks),
    }
    return [
        f"landmark__{name}" for names, is_needed in needs.items() if not is_needed for name in names.split()
    ]


def _contract(settings: Settings, input: str) -> dict[str, Any]:
    contract = settings.contract(input)
    return asdict(contract) | {"sql_types": {name: sql_type(kind) for name, kind in contract.columns.items()}}


def _task_row(task: Task) -> dict[str, Any]:
    """Its row of `landmark__tasks`."""
    filled, label = task.as_dict(), task.label
    return {
        "task": task.name,
        "kind": task.kind,
        "decided": task.decided,
        "episode_type": task.population.episode,
        "starts_at": filled["from"],
        "test_from": filled["test_from"],
        "gap_days": label.gap_days,
        "horizon_days": label.horizon_days,
        "horizon_months": label.horizon_months,
        "follow_up_days": task.follow_up_days,
        "agg": label.agg,
        "is_absent": label.is_absent,
        "ends_episode": label.episode_ends,
        "grace_days": label.grace_days if label.episode_ends else 0,
        "per": label.per,
        "is_only_new": label.only_new,
        "top_count": task.top if label.per else None,
        "candidate_count": task.candidates if label.per else None,
        "predicts_value": "value" in task.predict,
        "predicts_survival": "survival" in task.predict,
        "eligibility_version": versions.eligibility_version(task),
        "definition_version": versions.definition_version(task),
        "definition": task.to_json(),
    }


def _outcome_selections(task: Task) -> list[dict[str, Any]]:
    label = task.label
    return [
        asdict(selection)
        | {
            "task": task.name,
            "is_indeterminate": is_unclear,
            "by_line": label.match == "line",
            "per": label.per,
        }
        for selection, is_unclear in [(label.outcomes, False), (label.unclear_outcomes, True)]
        if selection.events
    ]
