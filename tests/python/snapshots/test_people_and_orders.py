"""One order is one outcome and one person one row, in a shop in Berlin whose files are as businesses keep them."""

import pandas as pd
import pytest
from harness import Warehouse

T, NEXT = "2024-03-11", "2024-03-18"

EVENTS = """customer_id,visitor_id,event_id,order_id,event_time,available_at,value,deleted
invoiced,,,,2024-03-01 12:00,,1,false
invoiced,,,,2024-03-11,,10,false
invoiced,,,,2024-03-10,,100,false
timed,,,,2024-03-11 00:30,,10,false
loaded,,,,2024-03-01 12:00,,1,false
loaded,,,,2024-03-09 12:00,2024-03-11,10,false
reload,,t1,,2024-03-08 10:00,,50,false
reload,,t1,,2024-03-13 10:00,,50,false
split,,,o9,2024-03-08 10:00,,50,false
split,,,o9,2024-03-12 10:00,,20,false
mistyped,,,,2024-03-01 10:00,,1,false
mistyped,,t2,,2024-02-12 10:00,2024-03-12 11:00,5,false
mistyped,,t2,,2024-03-12 10:00,2024-03-12 12:00,5,false
old,,,,2024-02-01 10:00,,30,false
new,,,,2024-02-10 10:00,,40,false
new,,,,2024-03-12 10:00,,5,false
,hop1,,,2024-02-01 10:00,,11,false
hop3,,,,2024-02-02 10:00,,22,false
ring1,,,,2024-02-02 10:00,,1,false
ring2,,,,2024-02-02 10:00,,2,false
first,,,,2024-02-01 10:00,,1,false
second,,,,2024-02-01 10:00,,1,false
,tablet,,,2024-02-28 10:10,,70,false
,tablet,,,2024-03-09 17:55,,500,false
deleter,,k0,,2024-02-01 10:00,,1,false
deleter,,k1,,2024-03-01 10:00,2024-03-01 10:00,50,false
deleter,,k1,,2024-03-01 10:00,2024-03-05 10:00,50,true
flagless,,k2,,2024-03-01 10:00,,9,
tied,,k3,,2024-03-01 10:00,,9,false
tied,,k3,,2024-03-01 10:00,,9,true
Ann@Example.com,,,,2024-03-01 10:00,,1,false
ann@example.com\t,,,,2024-03-02 10:00,,2,false
aB3,,,,2024-03-01 10:00,,1,false
Ab3,,,,2024-03-01 10:00,,2,false
filler,,,,2024-04-14 10:00,,1,false
"""

LINKS = """visitor_id,customer_id,linked_at
old,new,2024-02-20 10:00
hop1,hop2,2024-02-05 10:00
hop2,hop3,2024-02-20 10:00
ring1,ring2,2024-02-05 10:00
ring2,ring1,2024-02-20 10:00
tablet,first,2024-02-28 10:15
tablet,second,2024-03-09 18:00
"""

ATTRIBUTES = """customer_id,attribute,value,valid_from
old,plan,gold,2024-02-01 10:00
new,plan,tin,2024-03-12 10:00
invoiced,plan,gold,2024-03-11
"""

EPISODES = """customer_id,episode_id,started_at,ended_at
old,s,2024-02-01 10:00,2024-03-14 10:00
invoiced,s,2024-03-11,
filler,s,2024-04-14,
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    for name, text in {"events": EVENTS, "links": LINKS, "plans": ATTRIBUTES, "episodes": EPISODES}.items():
        (folder / f"{name}.csv").write_text(text)
    return Warehouse(
        folder,
        now="2024-04-15",
        timezone="Europe/Berlin",
        allowance_hours=0,
        events={"from": f"{folder}/events.csv", "event_type": "purchase", "where": "not deleted"},
        identities=f"{folder}/links.csv",
        attributes=f"{folder}/plans.csv",
        episodes={"from": f"{folder}/episodes.csv", "episode_type": "subscription"},
        tasks={
            "buys": {"population": {"has": "purchase"}, "label": {"event": "purchase", "horizon_days": 7}},
            "ends": {
                "population": {"episode": "subscription"},
                "label": {"episode_ends": True, "horizon_days": 7},
            },
        },
        default_features=False,
        features={
            "spend": {"event": "purchase", "agg": "sum"},
            "orders": {"event": "purchase", "agg": "orders"},
            "plan": {"attribute": "plan"},
        },
    ).build("landmark__snapshots")


@pytest.fixture(scope="module")
def at(shop):
    rows = shop.query("from landmark__snapshots")
    return lambda as_of, task="buys": rows[(rows.task == task) & (rows.as_of == as_of)].set_index(
        "customer_id"
    )


def test_a_date_is_unseen_until_its_day_has_ended_and_is_the_outcome_of_the_snapshot_that_opens_it(at):
    assert at(T).loc["invoiced", ["spend_all", "label", "outcome_value"]].tolist() == [101, 1, 10]
    assert at(T).spend_all["timed"] == 10


def test_so_is_a_load_date_and_the_date_of_an_attribute_or_an_episode(at):
    assert [at(day).spend_all["loaded"] for day in (T, NEXT)] == [1, 11]
    assert (pd.isna(at(T).plan["invoiced"]), at(NEXT).plan["invoiced"]) == (True, "gold")
    assert ["invoiced" in at(day, "ends").index for day in (T, NEXT)] == [False, True]


@pytest.mark.parametrize(("customer", "spend"), [("reload", 50), ("split", 70)])
def test_an_order_that_a_snapshot_saw_is_not_its_outcome(at, customer, spend):
    assert at(T).loc[customer, ["orders_all", "label"]].tolist() == [1, 0]
    assert at(NEXT).loc[customer, ["orders_all", "spend_all"]].tolist() == [1, spend]


def test_a_date_that_was_wrong_can_still_be_corrected(at):
    assert at(T).label["mistyped"] == 1


def test_merged_accounts_are_one_customer_from_the_link_on(at):
    assert at("2024-02-19").spend_all[["old", "new"]].tolist() == [30, 40]
    assert "old" not in at(T).index
    assert at(T).loc["new", ["spend_all", "label"]].tolist() == [70, 1]


def test_a_merged_account_brings_its_episodes_and_the_attributes_that_the_other_lacks(at):
    assert at(T, "ends").label.to_dict() == {"new": 1}
    assert at(T, "ends").episode_age["new"] == pytest.approx(38.625)
    assert [at(day).plan["new"] for day in (T, NEXT)] == ["gold", "tin"]


def test_chains_resolve_and_circles_end(at):
    assert at("2024-02-12").spend_all.filter(regex="hop|ring").to_dict() == {
        "hop2": 11,
        "hop3": 22,
        "ring2": 3,
    }
    assert at(T).spend_all.filter(regex="hop|ring").to_dict() == {"hop3": 33, "ring1": 3}


def test_what_was_bought_on_a_shared_device_stays_with_whoever_signed_in_then(at):
    assert at(T).spend_all[["first", "second"]].tolist() == [71, 501]


def test_a_version_that_fails_the_filter_withdraws_its_event_from_when_it_arrives(at):
    assert [at(day).spend_all["deleter"] for day in ("2024-03-04", T)] == [51, 1]


def test_a_filter_that_cannot_decide_leaves_no_row_out_in_silence(shop):
    assert dict(shop.query("select customer_id, reason from landmark__excluded_rows").to_numpy()) == {
        "deleter": "a later version that fails `where`",
        "flagless": "`where` is neither true nor false",
        "tied": "a version with the same arrival fails `where`",
    }


def test_an_address_is_one_person_in_any_case_and_a_code_is_not(at):
    assert at(T).spend_all.filter(regex="(?i)ann|ab3").to_dict() == {"ann@example.com": 3, "aB3": 1, "Ab3": 2}
