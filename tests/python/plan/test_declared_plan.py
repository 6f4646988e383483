"""What the declarations mean once every default is filled in."""

import json
from datetime import datetime

import pytest

from landmark.errors import Refusal
from landmark.plan.declared_plan import declared_plan
from landmark.plan.grids import DAY_US, HOUR_US
from landmark.plan.names import check_names_in_data
from landmark.plan.settings import Settings
from landmark.plan.tasks import Task

BUYS = {"label": {"event": "purchase", "horizon_days": 7}}
LINES = {
    "every": "event",
    "population": {"event": "purchase"},
    "label": {"event": "refund", "horizon_days": 9},
}
CHURN = {"population": {"episode": "plan"}, "label": {"episode_ends": True, "horizon_days": 30}}


def plan(**variables):
    return declared_plan(Settings.declared(variables))


def values(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_the_plan_is_plain_json():
    demo = declared_plan(Settings.declared({}, is_demo=True))
    assert json.loads(json.dumps(demo)) == demo


def test_null_stands_for_the_default():
    nulls = {name: None for name in Settings.model_fields if name not in Settings.null_means}
    assert plan(**nulls) == plan()


def test_null_is_an_empty_list_where_the_default_is_not():
    settings = Settings.declared(
        {"studies": None, "event_roles": {"return": None}, "tasks": {"t": BUYS | {"predict": None}}}
    )
    assert (settings.studies, settings.roles["return"], settings.tasks["t"].predict) == ([], [], [])


def test_the_default_task_follows_the_purchase_role():
    (task,) = Settings.declared({"event_roles": {"purchase": "Checkout"}}).tasks.values()
    assert (task.name, task.population.has, task.label.events) == ("purchase_7d", ["checkout"], ["checkout"])
    assert (task.label.is_purchase, task.predict) == (True, ["value"])


def test_a_role_takes_its_types_from_the_others_and_keeps_landmarks_own():
    roles = plan(event_roles={"billing": "refund", "action": "email"})["roles"]
    assert (roles["billing"], roles["return"]) == (["refund"], ["return", "cancellation"])
    assert roles["action"] == ["email", "contact"]


def test_the_demo_keeps_its_dataset_and_gives_way_to_what_is_set():
    demo = Settings.declared({"dataset": "main"}, is_demo=True)
    assert (demo.dataset, demo.now, list(demo.campaigns)) == (
        "demo",
        datetime(2025, 6, 2, 6),
        ["monday_offer"],
    )
    own = Settings.declared({"tasks": {"t": BUYS}, "episodes": None, "features": None}, is_demo=True)
    assert (list(own.tasks), own.campaigns, own.episodes) == (["t"], {}, [])
    assert own.features == demo.features != {}


@pytest.mark.parametrize("is_demo", [True, False])
def test_the_recorded_vars_give_the_same_plan_again(is_demo):
    settings = Settings.declared({"session_minutes": 5}, is_demo)
    recorded = json.loads(json.dumps(settings.with_defaults()))
    assert recorded.keys() == Settings.model_fields.keys()
    assert declared_plan(Settings.declared(recorded, is_demo)) == declared_plan(settings)


def test_sources_get_their_number_zone_and_rendered_path():
    written = ["views", {"from": "{{ path }}", "timezone": "UTC"}, {"source": "till", "from": "lines"}]
    settings = Settings.declared(
        {"events": written, "timezone": "Asia/Tokyo"}, rendered={"{{ path }}": "a.csv"}
    )
    assert [(each.place, each.timezone, each.is_file) for each in settings.events] == [
        ("landmark_events (source 1) 'views'", "Asia/Tokyo", False),
        ("landmark_events (source 2) 'a.csv'", "UTC", True),
        ("landmark_events (source 3) 'till.lines'", "Asia/Tokyo", False),
    ]
    assert settings.written["events"] == written


def test_a_column_that_a_declaration_names_is_kept_and_may_be_mapped():
    made = plan(
        events={"from": "orders", "columns": {"net_margin": "Profit"}},
        tasks={"t": {"label": BUYS["label"] | {"where": {"channel": "web", "value": {"min": 1}}}}},
        features={
            "margin": {"event": "purchase", "agg": "sum", "column": "Net Margin"},
            "shops": {"event": "visit", "agg": "distinct", "column": "shop"},
        },
    )
    assert made["contracts"]["events"]["sql_types"]["net_margin"] == "decimal(18, 4)"
    assert " ".join(made["event_fields"]) == (
        "source_no event_id event_type event_time available_at visitor_id episode_id order_id item_id category "
        "campaign_id quantity value channel net_margin shop"
    )


@pytest.mark.parametrize(
    ("schedules", "step_us", "is_regular"),
    [
        (["week", "week"], 7 * DAY_US, True),
        (["week", "day"], DAY_US, False),
        (["month"], DAY_US, False),
        (["48 hours", "week"], DAY_US, False),
        (["36 hours", "day"], HOUR_US, False),
    ],
)
def test_the_period_divides_every_grid(schedules, step_us, is_regular):
    tasks = {number: BUYS | {"every": every} for number, every in enumerate(schedules)}
    assert plan(tasks=tasks)["period"] == {"step_us": step_us, "is_regular": is_regular}


def test_a_task_that_decides_on_arrivals_has_no_grid_and_matches_returns_by_line():
    made = plan(tasks={"buys": BUYS | {"score_every": "day"}, "lines": LINES})
    assert made["period"] == {"step_us": 1, "is_regular": False}
    assert values(made["grids"], "task", "step_us", "is_training_grid") == [
        ("buys", 7 * DAY_US, True),
        ("buys", DAY_US, False),
    ]
    assert made["decision_types"] == [{"task": "lines", "event_type": "purchase"}]
    assert values(made["outcome_selections"], "task", "by_line") == [("buys", False), ("lines", True)]


def test_only_a_grid_of_customers_has_an_entry_rule():
    targeting = {"lacks": "purchase", "lacks_within_days": 7, "attributes": {"Plan": ["Pro", "pro"]}}
    tasks = {"buys": BUYS | {"targeting": targeting}, "churn": CHURN, "lines": LINES}
    rules = plan(tasks=tasks)["population_rules"]
    assert values(rules, "task", "purpose", "rule", "is_wanted", "event_type", "days", "value") == [
        ("buys", "entry", "has", True, None, None, None),
        ("buys", "targeting", "lacks", False, "purchase", 7, None),
        ("buys", "targeting", "attribute plan", True, None, None, "pro"),
    ]


def test_a_label_waits_for_its_outcomes_and_for_what_makes_it_indeterminate():
    made = plan(tasks={"churn": CHURN | {"label": CHURN["label"] | {"indeterminate": "death"}}})
    assert values(made["task_feeds"], "feed") == [("plan",), ("death",)]
    assert values(made["outcome_selections"], "events", "is_indeterminate") == [(["death"], True)]


@pytest.mark.parametrize(
    ("task", "days"),
    [(BUYS, 7), (BUYS | {"predict": "survival"}, 28), (CHURN | {"predict": "survival"}, None)],
)
def test_only_survival_is_followed_past_the_horizon(task, days):
    assert Task.declared("t", task).follow_up_days == days


def test_a_campaign_becomes_a_row_and_its_rules():
    offer = {
        "task": 2024,
        "budget": 0.3,
        "cost_per_contact": 0.1,
        "consent": {"Email": True},
        "suppress": {"events": "complaint", "within_days": 14, "attributes": {"region": "North"}},
    }
    made = plan(tasks={2024: BUYS, "churn": CHURN}, campaigns={"offer": offer, "keep": {"task": "churn"}})
    assert values(made["campaigns"], "campaign_id", "priority", "task", "goal", "max_contacts") == [
        ("offer", 1, "2024", "raise", 3),
        ("keep", 2, "churn", "lower", None),
    ]
    assert values(made["campaign_rules"], "rule", "subject", "value", "within_days") == [
        *(("consent", "email", spelling, None) for spelling in ["true", "t", "yes", "y", "on", "1"]),
        ("suppress_attribute", "region", "north", None),
        ("suppress_event", "complaint", None, 14),
    ]


def test_an_expectation_keeps_its_arguments_and_applies_to_its_task():
    scores = [{"type": "a", "column": "score", "min_value": None, "task": "buys"}, {"type": "b"}]
    suites = Settings.declared({"tasks": {"buys": BUYS}, "expectations": {"scores": scores}}).expectations
    assert [each.arguments for each in suites.of("scores", "buys")] == [
        {"column": "score", "min_value": None},
        {},
    ]
    assert [each.type for each in suites.of("scores", "other")] == ["b"]


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (
            (["plan", None], ["plan"]),
            "features.f names the attribute 'plna', which landmark_attributes lacks. Name",
        ),
        (
            (["plna"], []),
            "episode type 'plan', which landmark_episodes lacks. Set that var to a table that has it.",
        ),
        ((["plna"], ["plan"], ("loan", "plan")), "one episode_id for both a 'loan' and a 'plan'"),
    ],
)
def test_names_are_checked_against_the_data(found, words):
    settings = Settings.declared({"tasks": {"churn": CHURN}, "features": {"f": {"attribute": "plna"}}})
    check_names_in_data(settings, ["plna"], ["plan"])
    with pytest.raises(Refusal) as raised:
        check_names_in_data(settings, *found)
    assert words in str(raised.value)
