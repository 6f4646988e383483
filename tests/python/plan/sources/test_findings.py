from datetime import date, datetime, timedelta

import pytest
from plan.sources.planning import plan
from plan.sources.profiles import TYPED_EVENTS, counted, profile_of

from landmark.engines.duckdb.files import DuckDBFiles
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.plan.findings import describe_inputs
from landmark.plan.tasks import Task
from landmark.plan.verdict import Finding, Verdict

NOW = datetime(2024, 4, 10)
PROFILE = [
    *(counted(1, day=date(2024, 1, 1) + timedelta(days)) for days in range(100)),
    counted(1, row_type="complaint"),
    counted(1, input="episodes", row_type="trial"),
    counted(1, "stray_time", day=date(2004, 1, 1)),
]


@pytest.fixture(scope="module")
def printed(session, tmp_path_factory):
    path = tmp_path_factory.mktemp("check") / "orders.csv"
    path.write_text("Buyer;event_time;value;note\nA;25/03/2024;1,5;x\n")
    source = {"from": str(path), "columns": {"customer_id": "Buyer"}, "event_type": "purchase"}
    plans = [plan(DuckDBFiles(session), "events", source)]

    def printed(verdict, profile=PROFILE, **tasks):
        declared = [Task.declared(name, task) for name, task in tasks.items()]
        warehouse = DuckDBWarehouse(session, {"events": TYPED_EVENTS})
        text = describe_inputs(plans, profile_of(*profile), NOW, verdict, declared, warehouse)
        return text.replace(str(path), "orders.csv")

    return printed


def label(event="purchase", days=7):
    return {"label": {"event": event, "horizon_days": days}}


def test_the_check_says_what_was_read_and_found(printed):
    assert printed(
        Verdict(warnings=[Finding("backfilled_source", "warning", "", "It looks backfilled.", "Say so.")]),
        weekly=label(),
    ).splitlines() == [
        "Read",
        "  landmark_events 'orders.csv'",
        "    columns: customer_id = Buyer, event_type = 'purchase', event_time, value",
        "    not mapped: note",
        '    delimiter: ";"',
        '    decimal separator: ","',
        "    time format: day_first",
        "    zone of plain times: UTC",
        "",
        "Events up to 2024-04-10 00:00 UTC",
        "  type                              rows   customers  first       last        delay: median, 99%",
        "  purchase                             2           2  2024-01-01  2024-04-09  601.5 h, 1,189.0 h",
        "  complaint                            1           1  2024-03-11  2024-03-11  none given",
        "",
        "Left out",
        "  Nothing.",
        "",
        "Tasks",
        "  weekly                   enough history: 99 days of history, and a label takes 7.",
        "",
        "Warnings",
        "  It looks backfilled.",
        "    Say so.",
    ]


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        (label("complaint", days=99), "too little history: 99 days of history, and a label takes 99."),
        (label(days=99), "a label takes 99. It is forecast from each customer's past"),
        (label(days=28.5), "short history: 99 days of history, and a label takes 29."),
        (label("complaint"), "too few outcomes: 1 events, and training needs 25."),
        (label() | {"population": {"has": "complaint"}}, "short history: 29 days"),
        (label() | {"population": {"episode": "trial"}}, "short history: 29 days"),
        (label() | {"population": {"episode": "loan"}}, "too little history: 0 days"),
        (label() | {"from": "2025-06-01"}, "too little history: 0 days"),
        (label() | {"test_from": "2024-02-01"}, "enough history: 30 days of history before test_from"),
    ],
)
def test_a_task_is_judged_by_its_own_history(printed, task, finding):
    assert finding in printed(Verdict(), task=task)


def test_an_unusable_input_shows_only_what_was_read(printed):
    text = printed(Verdict(problems=["It cannot be used."]), [counted(1, "missing")], weekly=label())
    assert [line for line in text.splitlines() if not line.startswith(" ")] == ["Read"]
