"""Ends that are scheduled, moved, withdrawn or followed by another subscription, each on a customer of its own."""

import pandas as pd
import pytest
from harness import Warehouse

EPISODES = """customer_id,episode_id,started_at,available_at,ended_at,end_available_at,status
on_the_31st,s,2024-01-10,,2024-03-31,,ok
on_the_1st,s,2024-01-10,,2024-03-01,,ok
undo,s,2024-01-10,2024-01-10,,,ok
undo,s,2024-01-10,2024-03-05,2024-04-10,,ok
undo,s,2024-01-10,2024-03-20,,,ok
moved,s,2024-01-10,2024-01-10,2024-04-10,,ok
moved,s,2024-01-10,2024-04-05,2025-04-10,,ok
reinstated,s,2024-01-10,2024-01-10,2024-02-20,,ok
reinstated,s,2024-01-10,2024-03-20,,,ok
notice,s,2024-01-10,,2024-04-11,2024-03-20,ok
overwritten,s,2024-01-10,2024-01-10,2024-04-11,,ok
upgrader,s1,2024-01-10,,2024-03-15,,ok
upgrader,s2,2024-03-15,,,,ok
next_day,s1,2024-01-10,,2024-03-31,,ok
next_day,s2,2024-04-01 15:00,,,,ok
pauser,s1,2024-01-10,,2024-03-10,,ok
pauser,s2,2024-03-15,,,,ok
chain,s1,2024-01-10,,2024-03-05,,ok
chain,s2,2024-03-05,,2024-03-15,,ok
chain,s3,2024-03-15,,2024-03-25,,ok
add_on,main,2024-01-10,,,,ok
add_on,extra,2024-01-20,,2024-03-15,,ok
periods,s,2024-01-10,,2024-02-10,,ok
periods,s,2024-02-10,,2024-03-10,,ok
periods,s,2024-04-20,,,,ok
voided,s,2024-01-10,2024-01-10,,,ok
voided,s,2024-01-10,2024-03-15,,,void
purged,s,2024-01-10,2024-01-10,2024-03-15,,ok
purged,s,2024-01-10,2024-06-10,2024-03-15,,void
calendar,s1,2024-01-01,,2024-01-31,,ok
calendar,s2,2024-02-01,,2024-02-29,,ok
calendar,s3,2024-03-01,,2024-03-31,,ok
rewritten,s,2024-01-10,2024-01-10,2024-02-10,,ok
rewritten,s,2024-02-10,2024-02-10,2024-05-17,,ok
migrated,s1,2024-01-10,,2024-03-15,,ok
successor,s2,2024-03-15,,2024-05-20,,ok
zero,s,2024-01-10,,0000-00-00 00:00:00,,ok
epoch,s,2024-01-10,,1970-01-01,,ok
far,s,2024-01-10,,2026-01-01,,ok
ahead,s,2025-01-01,,,,ok
"""


def churn(**label):
    return {"every": "month", "population": {"episode": "plan"}, "label": {"episode_ends": True} | label}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subscriptions")
    (folder / "plans.csv").write_text(EPISODES)
    (folder / "events.csv").write_text(
        "customer_id,event_type,event_time\nx,view,2024-01-01\nx,view,2024-06-30\n"
    )
    marks = [(day, day) for day in pd.date_range("2024-01-02", "2024-06-30")]
    warehouse = Warehouse(
        folder,
        events=f"{folder}/events.csv",
        episodes={"from": f"{folder}/plans.csv", "episode_type": "plan", "where": "status = 'ok'"},
        tasks={
            "churn": churn(horizon_months=1) | {"predict": ["survival"]},
            "patient": churn(horizon_months=1, grace_days=7),
            "thirty": churn(horizon_days=30),
        },
        default_features=False,
        features={"views": {"event": "view", "agg": "count"}},
    )
    warehouse.write(
        "watermarks",
        pd.DataFrame(marks, columns=["complete_through", "recorded_at"]).assign(event_type="plan"),
    )
    merged_at = pd.Timestamp("2024-03-16")
    warehouse.write(
        "identities", [{"visitor_id": "migrated", "customer_id": "successor", "linked_at": merged_at}]
    )
    return warehouse.build("landmark__snapshots", "landmark__missed_outcomes")


@pytest.fixture(scope="module")
def months(shop):
    """A customer's rows from February to May, as a column by month. -1 stands for NULL."""
    rows = shop.query("from landmark__snapshots where as_of < '2024-06-01' order by as_of, episode_id")

    def of(customer, column="label", task="churn"):
        own = rows[(rows.task == task) & (rows.customer_id == customer)]
        return list(zip(own.as_of.dt.month, own[column].astype(float).fillna(-1), strict=True))

    return of


STAYS = [(2, 0), (3, 0), (4, 0), (5, 0)]
LEAVES_IN_MARCH = [(2, 0), (3, 1)]


@pytest.mark.parametrize(
    ("customer", "labels"),
    {
        "on_the_31st": LEAVES_IN_MARCH,
        "on_the_1st": LEAVES_IN_MARCH,
        "undo": STAYS,
        "moved": STAYS,
        "reinstated": [(2, 0), (4, 0), (5, 0)],
        "notice": [(2, 0), (3, 0), (4, 1)],
        "upgrader": STAYS,
        "next_day": [(2, 0), (3, 0), (5, 0)],
        "pauser": [(2, 0), (3, 1), (4, 0), (5, 0)],
        "chain": LEAVES_IN_MARCH,
        "add_on": [(2, 0), (2, 0), (3, 1), (3, 0), (4, 0), (5, 0)],
        "periods": [(2, 0), (3, 1), (5, 0)],
        "voided": [(2, 0), (3, -1)],
        "purged": LEAVES_IN_MARCH,
        "calendar": [(2, 0), (3, 1), (4, -1)],
        "migrated": [(2, 0), (3, 0)],
        "zero": STAYS,
        "epoch": STAYS,
        "far": STAYS,
    }.items(),
)
def test_each_customer_s_months(months, customer, labels):
    assert months(customer) == labels


def test_an_end_that_is_withdrawn_after_its_label_matured_revises_it(shop):
    versions = shop.query(
        "select label from landmark__label_versions "
        "where task = 'churn' and customer_id = 'reinstated' and month(as_of) = 2 order by label_version"
    )
    assert list(versions.label) == [1, 0]


def test_the_grace_is_a_key_and_labels_wait_for_it(shop, months):
    assert months("pauser", task="patient") == STAYS
    matured = shop.query("select task, day(matured_at) from landmark__label_windows where month(as_of) = 3")
    assert dict(matured.to_numpy()) == {"churn": 2, "patient": 8, "thirty": 1}


def test_survival_runs_on_through_renewals(months):
    assert months("chain", "duration") == [(2, 53), (3, 24)]
    assert months("migrated", "duration") == [(2, 109), (3, 80)]


def test_an_end_is_a_feature_only_from_when_it_was_announced(months):
    assert months("notice", "episode_days_to_end") == [(2, -1), (3, -1), (4, 10)]
    assert months("moved", "episode_days_to_end") == [(2, -1), (3, -1), (4, -1), (5, 344)]
    for customer in ("overwritten", "rewritten"):
        assert {days for _, days in months(customer, "episode_days_to_end")} == {-1}


def test_outcomes_between_windows_are_counted(shop, months):
    assert months("on_the_31st", task="thirty") == [(2, 0), (3, 0)]
    assert shop.query("from landmark__missed_outcomes").to_numpy().tolist() == [["thirty", 2]]


def test_ends_and_starts_that_are_only_due_do_not_move_an_archive_s_clock(shop):
    assert shop.query("from landmark__clock").now_at.item() == pd.Timestamp("2024-07-01")
