"""Each sign of hindsight catches a leak planted in simulated data, and spares the honest columns beside it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import simulated_hindsight as simulated

from landmark.hindsight import samples
from landmark.learning import hindsight

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

BUSINESSES = {
    "by chance": lambda: simulated.subscriptions(0, 3000),
    "one month's subscribers": lambda: simulated.subscriptions(4, 400),
    "foretold, with terms": lambda: simulated.subscriptions(3, 1000, is_by_chance=False),
    "foretold, with a price rise and a lifetime plan": lambda: simulated.subscriptions(
        1, 1000, is_by_chance=False
    ),
    "shop": lambda: simulated.shop(1, 2000),
    "one quarter's customers": lambda: simulated.shop(2, 1000),
    "snapshot": lambda: simulated.snapshot(simulated.shop(1, 1000), 500),
    "by updated_at": lambda: simulated.dated_by_update(simulated.shop(0, 1000)),
}


@cache
def sampled(name):
    business = BUSINESSES[name]()
    (table,) = business.tables()
    return business, table


def only(business, *names):
    columns = business.columns
    return replace(business, honest={}, leaks={name: columns[name] for name in names})


@pytest.mark.parametrize(
    ("business", "leak", "sign"),
    [
        ("by chance", "total_paid", hindsight.totals_the_events),
        ("by chance", "total_paid_with_tax", hindsight.totals_the_events),
        ("by chance", "total_paid_blurred_50", hindsight.grows_afterwards),
        ("by chance", "current_period_end", hindsight.grows_afterwards),
        ("by chance", "last_login_date", hindsight.dated_afterwards),
        ("by chance", "days_since_login", hindsight.dates_the_last_event),
        ("by chance", "cancellation_reason", hindsight.written_at_the_end),
        ("by chance", "current_tier", hindsight.written_at_the_end),
        ("by chance", "has_card_on_file", hindsight.cleared_at_the_end),
        ("one month's subscribers", "cancellation_reason", hindsight.found_only_on_the_ended),
        ("one month's subscribers", "status", hindsight.found_only_on_the_ended),
        ("shop", "is_repeat_buyer", hindsight.written_at_an_event),
        ("shop", "total_spent_blurred_20", hindsight.grows_afterwards),
        ("one quarter's customers", "orders_count_with_till", hindsight.knows_the_luck),
        ("one quarter's customers", "average_order_value", hindsight.knows_the_luck),
        ("one quarter's customers", "last_order_date", hindsight.dates_the_last_event),
        ("one quarter's customers", "tier", hindsight.switches_at_a_threshold),
        ("shop", "status", hindsight.switches_at_a_threshold),
        ("by updated_at", "orders_count_by_updated_at", hindsight.dated_by_last_event),
    ],
)
def test_a_planted_leak_shows_its_sign(business, leak, sign):
    _, table = sampled(business)
    (column,) = [each for each in table.columns if each.name == leak]
    assert sign(table, column) and sign in hindsight.SIGNS


@pytest.mark.parametrize("name", BUSINESSES)
def test_honest_columns_pass_however_strong_and_drifting(name):
    business, table = sampled(name)
    honest = [column for column in table.columns if column.name in business.honest]
    assert not [(column.name, sign) for column in honest for sign in hindsight.SIGNS if sign(table, column)]


def test_leaks_are_caught_with_no_event_to_compare_them_with():
    business = only(sampled("by chance")[0], "total_paid", "last_login_date", "cancellation_reason", "price")
    stranger = business.events.nlargest(1, "event_time").assign(customer_id="stranger")
    assert set(replace(business, events=stranger).caught()) == {
        "total_paid",
        "last_login_date",
        "cancellation_reason",
    }


def test_a_table_of_closed_episodes_blames_no_honest_field():
    business, _ = sampled("by chance")
    is_closed = business.rows["ended_at"].notna()
    honest = dict(business.columns.loc[is_closed, ["billing", "channel", "price"]].items())
    assert not simulated.Business(business.rows[is_closed], business.events, honest).caught()


def test_a_plan_that_was_closed_down_on_one_day_is_no_leak():
    business = only(sampled("by chance")[0], "billing")
    rows, closure = business.rows.copy(), simulated.moments([simulated.DAYS - 20])[0]
    is_legacy = (business.leaks["billing"] == "annual") & (rows["known_at"] < closure)
    rows.loc[is_legacy, "ended_at"] = rows["ended_at"].fillna(closure).clip(upper=closure)
    assert not simulated.Business(rows, business.events, {"is_legacy": is_legacy.astype(float)}).caught()


@pytest.mark.parametrize("name", ["by chance", "shop"])
@pytest.mark.parametrize("size", [0, 25])
def test_few_rows_of_one_date_and_odd_values_pass_quietly(name, size):
    business, _ = sampled(name)
    rows = business.rows.head(size).assign(known_at=simulated.START)
    odd = {
        "{price} in $usd": np.resize([np.inf, 0, -1e30], size),
        "empty": np.full(size, np.nan),
        "mixed": pd.Series(np.resize(["2024-13-45", "9999-12-31", "7"], size), dtype="string"),
    }
    assert not simulated.Business(rows, business.events, odd).caught()


def test_busy_customers_shrink_the_sample_and_keep_all_their_events(monkeypatch):
    monkeypatch.setattr(samples, "MAX_EVENT_DAYS", 3000)
    business = only(sampled("shop")[0], "total_spent")
    (table,) = business.tables()
    (purchases,) = table.aftermaths
    assert 50 < len(table.known) < 1000
    np.testing.assert_allclose(
        table.columns[0].amounts, purchases.earlier_value + purchases.value.sum(axis=1), rtol=1e-5
    )
