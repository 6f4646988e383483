"""Uplift targeting against random targeting, on Kevin Hillstrom's randomised e-mail experiment (2008).

Usage: python benchmarks/uplift.py path/to/hillstrom.parquet
"""

import argparse
import math
from pathlib import Path

import pandas as pd

from landmark.campaigns.qini import STEPS
from landmark.campaigns.uplift import beats_random, fit_uplift

CONTROL = "No E-Mail"
INPUTS = dict.fromkeys(["recency", "history", "mens", "womens", "newbie"], "number") | dict.fromkeys(
    ["zip_code", "channel"], "text"
)


def compare(customers: pd.DataFrame) -> pd.DataFrame:
    """A row for each e-mail. Extra visits are per 1,000 e-mails, sent to 30% of customers."""
    catalog = pd.DataFrame(
        {"feature": list(INPUTS), "data_type": list(INPUTS.values()), "description": "", "ceiling": math.inf}
    )
    customers = customers.assign(
        customer_id=range(len(customers)),
        as_of=0,
        outcome=customers["visit"],
        is_treated=customers["segment"] != CONTROL,
        holdout_share=0.5,
    )
    rates = customers.groupby("segment")["visit"].mean()
    step = round(0.3 * STEPS)
    rows = {}
    for email in rates.index.drop(CONTROL):
        experiment = customers[customers["segment"].isin([email, CONTROL])]
        _, curve = fit_uplift(experiment, experiment[list(INPUTS)], catalog)
        thousands_sent = 0.3 * curve.customer_count / 1000
        rows[email] = {
            "visit_rate": rates[email],
            "control_visit_rate": rates[CONTROL],
            "extra_visits_by_uplift": curve.gains[step] / thousands_sent,
            "extra_visits_at_random": curve.random_gains[step] / thousands_sent,
            "qini": curve.coefficient,
            "qini_lower": curve.lower,
            "qini_upper": curve.upper,
            "is_used": beats_random(curve),
        }
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    print(compare(pd.read_parquet(parser.parse_args().path)).T.round(4).to_string())
