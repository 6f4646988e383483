import math

import numpy as np
import pandas as pd
import pytest

from landmark.learning import phrases
from landmark.learning.directions import bands, direction
from landmark.learning.encoding import Input
from landmark.plan.tasks import Task
from landmark.plan.wording import Wording

RATE = "recent orders, with their weight halved every 14 days"


@pytest.mark.parametrize(
    ("description", "value", "words"),
    [
        (RATE, 0.03, "fewer orders than most in recent weeks"),
        (RATE, 2, "more orders than most in recent weeks"),
        (RATE, 0, "no orders in recent weeks"),
        ("orders in the last 28 days", 1, "1 order in the last 28 days"),
        ("days with an order to date", 0, "no days with an order to date"),
        ("days since the last order", 12.4, "last order 12 days ago"),
        ("days since the last order", math.nan, "no order yet"),
        ("spend in the last 91 days", 1234, "spent 1,234 in the last 91 days"),
        ("days until renewal date", -3, "3 days past renewal date"),
        ("time since the last order, in multiples of the usual wait", 1.2, "overdue for an order"),
        ("my {0} own {n}", 3, "my {0} own {n}: 3"),
    ],
)
def test_a_value_in_words(description, value, words):
    assert phrases.of_number(description, value, median=0.5) == words


@pytest.mark.parametrize(
    ("shape", "way"),
    [(np.sqrt, "up"), (np.negative, "down"), (lambda x: abs(x - 50), "mixed"), (np.zeros_like, None)],
)
def test_directions(shape, way):
    values = np.arange(100.0)
    assert direction(bands(Input("x", "x"), pd.Series(values), shape(values), values)) == way


def test_a_category_of_few_customers_is_never_named():
    values = pd.Series(["gold"] * 50 + ["ann@example.org"] * 50 + [None])
    customers = np.append(np.arange(50), np.zeros(51))
    found = bands(Input("x", "x", []), values, np.arange(101.0), customers)
    assert [band.get("value") for band in found] == ["gold", None]


@pytest.mark.parametrize(
    ("written", "question", "whom"),
    [
        (
            {
                "population": {"has": "purchase", "within_days": 182},
                "label": {"absent": "purchase", "horizon_days": 60},
            },
            "Which customers will buy nothing in the next 60 days?",
            "each customer with a purchase in the last 182 days, every Monday",
        ),
        (
            {
                "every": "month",
                "population": {"episode": "subscription"},
                "label": {"episode_ends": True, "horizon_months": 1},
            },
            "Which subscriptions will end in the next month?",
            "each open subscription, on the first of each month",
        ),
        (
            {
                "every": "event",
                "population": {"event": "purchase"},
                "label": {"event": "refund", "horizon_days": 30},
            },
            "Which order lines will be returned within 30 days?",
            "each order line, once, as it arrives",
        ),
        (
            {"every": "6 hours", "label": {"event": "purchase", "agg": "orders", "horizon_hours": 6}},
            "How many orders will each customer have in the next 6 hours?",
            "each customer, every 6 hours",
        ),
    ],
)
def test_a_task_in_words(written, question, whom):
    words = Wording(Task.declared("any", written))
    assert (words.question, words.whom) == (question, whom)


@pytest.mark.parametrize(
    ("description", "value", "words"),
    [
        ("days since signup", -40, "days since signup: -40"),
        ("orders value in euros", 250, "orders value in euros: 250"),
        ("order days a month to date", 2, "how often they order: typical"),
    ],
)
def test_a_value_that_a_phrase_would_misstate_stands_plain(description, value, words):
    assert phrases.of_number(description, value, median=2) == words
