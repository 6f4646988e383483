"""Consent, suppression and known outcomes, from untidy files to the audience."""

import shutil

import numpy as np
import pandas as pd
import pytest
from harness import Warehouse

START, NOW = pd.Timestamp("2024-01-01"), pd.Timestamp("2024-05-22 06:00")
CUSTOMERS = [f"c{number}@shop.example" for number in range(150)]

# What each customer's file says, after everyone's opt-in at ten on 1 May in Berlin.
REFUSED = {
    0: ["{},consent,no,2024-05-10 09:00"],
    1: ["{},consent,no,"],
    2: ["{},consent,no,2024-02-31"],
    3: ["{},consent,no,2024-05-01"],
    4: ['"{}\t",consent,no,2024-05-10 09:00'],
    5: ["{},consent,no,2099-05-10"],
    6: ["{},blocked,true,2024-05-10"],
    7: ['{},blocked,"Y\u00a0",2024-05-10'],
    8: ["{},blocked,ja,2024-05-10"],
    9: ["{},blocked,1,not known"],
    10: ["C10@Shop.Example,blocked,TRUE,2024-05-10"],
    11: ["cookie,consent,no,2024-05-10"],
    14: ["{},consent,no,1970-01-01"],
    15: ["{},consent,no,2024-05-22"],
}
ALLOWED = {
    20: ["{},consent,no,2024-05-01 09:00"],
    21: ["{},consent,no,2024-04-30"],
    22: ["{},blocked,false,2024-05-10"],
    23: ["{},blocked,true,2024-05-09", "{},blocked,0,2024-05-10"],
    24: ["{},consent,TRUE,2024-05-10"],
    25: ["{},consent,yes,"],
    26: ["{},status,active,2024-05-10"],
}
UNSUBSCRIBED = {12: "2024-05-10", 13: "", 16: "2024-05-22"}
BOUGHT_TODAY = 30

CAMPAIGNS = {
    "careful": {
        "task": "spends",
        "holdout": 0,
        "consent": {"consent": "yes"},
        "suppress": {"attributes": {"blocked": "yes"}, "events": ["unsubscribe"]},
    },
    "mistyped": {"task": "spends", "suppress": {"attributes": {"status": "blokced"}}},
    "weekly": {"task": "buys"},
    "carts": {"task": "cart_converts"},
}
TASKS = {
    "spends": {"label": {"event": "purchase", "agg": "sum", "horizon_days": 7}},
    "buys": {"label": {"event": "purchase", "horizon_days": 7}},
    "cart_converts": {
        "every": "event",
        "population": {"event": "cart"},
        "label": {"event": "purchase", "horizon_days": 5},
    },
}


def events():
    random = np.random.default_rng(0)
    times = START + (NOW - START) * pd.Series(random.random(3000))
    carts = pd.DataFrame(
        {
            "customer_id": random.choice(CUSTOMERS, 3000),
            "event_type": "cart",
            "event_time": times.dt.floor("s"),
        }
    )
    bought = carts[::3].assign(
        event_type="purchase", event_time=carts.event_time + pd.Timedelta(hours=5), value=9
    )
    return pd.concat([carts, bought[bought.event_time < NOW]])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    warehouse = Warehouse(
        tmp_path_factory.mktemp("opt_outs"), tasks=TASKS, campaigns=CAMPAIGNS, now=str(NOW), studies=[], audit_cutoffs=1,
        default_features=False, features={"carts": {"event": "cart", "agg": "count", "days": [7]}},
    )  # fmt: skip
    lines = [f"{customer},consent,yes,2024-05-01 10:00" for customer in CUSTOMERS]
    lines += [line.format(CUSTOMERS[number]) for number, own in (REFUSED | ALLOWED).items() for line in own]
    (warehouse.home / "consent.csv").write_text(
        "\n".join(["customer_id,attribute,value,valid_from", *lines]), "utf-8"
    )
    leavers = [f"{CUSTOMERS[number]},unsubscribe,{day}" for number, day in UNSUBSCRIBED.items()]
    leavers.append(f"{CUSTOMERS[BOUGHT_TODAY]},purchase,2024-05-22")
    (warehouse.home / "leavers.csv").write_text("\n".join(["customer_id,event_type,event_time", *leavers]))
    warehouse.write("events", events())
    warehouse.write(
        "identities", {"visitor_id": ["cookie", "tablet"], "customer_id": CUSTOMERS[11], "linked_at": START}
    )
    warehouse.settings["events"] = [warehouse.settings["events"], str(warehouse.home / "leavers.csv")]
    warehouse.settings["attributes"] = {
        "from": str(warehouse.home / "consent.csv"),
        "timezone": "Europe/Berlin",
    }
    return warehouse.build()


def drawn(warehouse, campaign):
    return set(warehouse.query("from landmark__audiences where campaign_id = ?", campaign).customer_id)


def test_nobody_who_may_have_opted_out_is_drawn_and_everyone_else_is(built):
    assert set(CUSTOMERS) - drawn(built, "careful") == {
        CUSTOMERS[number] for number in [*REFUSED, *UNSUBSCRIBED]
    }


def test_a_refusal_holds_under_every_id_of_the_person(built):
    refused = built.query("from landmark__opt_outs where campaign_id = 'careful'").addressee
    assert {"cookie", "tablet"} <= set(refused)


def test_a_suppressed_value_that_the_data_never_has_draws_nobody_and_is_named(built):
    assert not drawn(built, "mistyped")
    assert "campaign mistyped, status" in set(built.query("from landmark__alerts").subject)


def test_nobody_is_drawn_for_an_outcome_that_is_in(built):
    purchases = events().query("event_type == 'purchase'")
    this_week = set(purchases[purchases.event_time >= "2024-05-20"].customer_id)
    assert len(this_week) > 5
    assert CUSTOMERS[BOUGHT_TODAY] not in this_week
    this_week.add(CUSTOMERS[BOUGHT_TODAY])
    assert drawn(built, "weekly") == set(CUSTOMERS) - this_week

    carts = built.query("from landmark__scores where task = 'cart_converts'")
    is_bought = carts.as_of < carts.customer_id.map(purchases.groupby("customer_id").event_time.max())
    assert is_bought.sum() > 10
    assert drawn(built, "carts") == set(carts[~is_bought].customer_id)


def test_an_opt_out_that_vanishes_holds_until_a_newer_word(built, tmp_path):
    home = shutil.copytree(built.home, tmp_path / "home", ignore=shutil.ignore_patterns("target"))
    lines = [f"{customer},consent,yes,2024-05-01 10:00" for customer in CUSTOMERS]
    lines += [f"{CUSTOMERS[0]},consent,yes,2024-05-22 05:00", f"{CUSTOMERS[7]},blocked,no,2024-05-10"]
    (home / "consent.csv").write_text("\n".join(["customer_id,attribute,value,valid_from", *lines]))
    shorter = {
        "events": built.settings["events"][0],
        "attributes": built.settings["attributes"] | {"from": str(home / "consent.csv")},
    }
    later = Warehouse(home, **built.settings | shorter).build("landmark__opt_outs")
    refused = set(later.query("from landmark__opt_outs where campaign_id = 'careful'").addressee)
    assert refused == {
        "cookie",
        "tablet",
        *(CUSTOMERS[number] for number in {*REFUSED, *UNSUBSCRIBED} - {0, 7}),
    }
