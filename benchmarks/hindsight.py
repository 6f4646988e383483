"""Hits and false alarms of the search for hindsight, on simulated businesses and on public data.

LANDMARK_DATA=<folder of the public data sets> python benchmarks/hindsight.py [--seeds 50] [--demo landmark.duckdb]
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import simulated_hindsight as simulated
from simulated_hindsight import Business
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.hindsight.samples import Samples
from landmark.learning.data import KEY, History, TaskData
from landmark.learning.giveaways import find_giveaways
from landmark.learning.hindsight import examine
from landmark.learning.hindsight.columns import Column, epoch_days
from landmark.plan.tasks import Task

SIZES = (400, 3000)
# The thresholds were set on the seeds below this one.
FIRST_SEED = 2000
BUSINESSES = {
    "subscriptions that end by chance": simulated.subscriptions,
    "subscriptions that honest fields foretell": partial(simulated.subscriptions, is_by_chance=False),
    "subscriptions with no events": lambda seed, size: simulated.without_events(
        simulated.subscriptions(seed, size)
    ),
    "shop": simulated.shop,
    "shop with a dbt snapshot": lambda seed, size: simulated.snapshot(
        simulated.shop(seed, size), 100 + 97 * seed % 700
    ),
    "shop dated by updated_at": lambda seed, size: simulated.dated_by_update(simulated.shop(seed, size)),
}


def auc_gains(business: Business) -> dict[str, float]:
    """What each leak adds to a model of age and past events, on the last six months of monthly snapshots.

    The outcome is the episode's end, or else a purchase, within 30 days.
    """
    known, events = epoch_days(business.rows["known_at"]), business.events
    owner, day = events["customer_id"].astype(int).to_numpy(), epoch_days(events["event_time"])
    ended = epoch_days(business.rows["ended_at"]) if "ended_at" in business.rows else None
    months = []
    for month in range(2, simulated.DAYS // 30):
        as_of = epoch_days(pd.Series(simulated.moments([30 * month])))[0]
        past, last = day < as_of, known.copy()
        np.maximum.at(last, owner[past], day[past])
        outcome = np.bincount(owner, ~past & (day < as_of + 30), len(known)) > 0
        is_eligible = known < as_of
        if ended is not None:
            outcome, is_eligible = ended < as_of + 30, is_eligible & ~(ended < as_of)
        inputs = {
            "age": as_of - known,
            "recency": as_of - last,
            "count": np.bincount(owner, past, len(known)),
        }
        inputs["spend"] = np.bincount(owner, past * events["value"].fillna(0), len(known))
        months.append(pd.DataFrame(inputs | {"month": month, "outcome": outcome})[is_eligible])
    rows = pd.concat(months)
    is_test = (rows.pop("month") >= simulated.DAYS // 30 - 6).to_numpy()
    outcome = rows.pop("outcome")
    if outcome.nunique() == 1:
        return {}

    def auc(inputs: pd.DataFrame) -> float:
        model = HistGradientBoostingClassifier(max_depth=3, max_iter=60, early_stopping=False)
        model.fit(inputs[~is_test], outcome[~is_test])
        return roc_auc_score(outcome[is_test], model.predict_proba(inputs[is_test])[:, 1])

    base, gains = auc(rows), {}
    for name, values in business.columns[list(business.leaks)].items():
        column = Column.read(name, values, known)
        amounts = column.amounts if np.isfinite(column.amounts).any() else pd.factorize(values)[0]
        gains[name] = auc(rows.assign(leak=amounts[rows.index] - column.is_date * rows["age"])) - base
    return gains


def simulations(seeds: int) -> None:
    for title, make in BUSINESSES.items():
        hits: dict[int, Counter] = {size: Counter() for size in SIZES}
        for size in SIZES:
            for seed in range(FIRST_SEED, FIRST_SEED + seeds):
                hits[size].update(make(seed, size).caught().keys())
        example = make(FIRST_SEED, max(SIZES))
        table = pd.DataFrame({f"caught, {size} rows": hits[size] for size in SIZES}, list(example.columns))
        table = table.fillna(0).astype(int)
        print(f"\nSimulated {title}, {seeds} seeds")
        if example.leaks:
            print(
                table.loc[list(example.leaks)]
                .assign(auc_gain=pd.Series(auc_gains(example), dtype=float).round(3))
                .to_string()
            )
        if example.honest:
            alarms = table.loc[list(example.honest)].sum(axis=1)
            print(
                f"False alarms: {alarms.sum()} of {len(alarms) * len(SIZES) * seeds}",
                alarms[alarms > 0].to_dict(),
            )


def _business(rows: str, events: str, leaks: list[str]) -> Business:
    """Every column of `rows` but the key and the times is a field, and is honest unless it is among `leaks`."""
    frame = duckdb.sql(rows).df()
    keys = frame.filter(["customer_id", "episode_id", "known_at", "ended_at"])
    fields = frame.drop(columns=[*keys, *leaks])
    return Business(keys, duckdb.sql(events).df(), dict(fields.items()), dict(frame[leaks].items()))


def public_data(data: Path) -> Iterator[tuple[str, Business]]:
    policies = f"""
        select cast(row_number() over () as string) as customer_id, '1' as episode_id,
            cast("issue.date" as timestamp) as known_at,
            if("termination.cause" != 'in-force', known_at + to_days(cast(duration * 91.31 as int)), null) as ended_at,
            * exclude ("issue.date", surrender, death, other)
        from '{data}/us_lapse/uslapseagent.parquet'
    """
    issues = (
        f"select customer_id, 'issued' as event_type, known_at as event_time, 0 as value from ({policies})"
    )
    yield "us_lapse", _business(policies, issues, ["duration", "termination.cause", "allcause", "DJIA"])

    day = "strptime(cast(19000000 + {} as string), '%Y%m%d')".format
    loans = f"""
        select cast(account_id as string) as customer_id, '1' as episode_id, {day("loan.date")} as known_at,
            known_at + to_months(cast(duration as int)) as ended_at, amount, duration, payments, frequency,
            account.district_id, {day("account.date")} as opened_date, ended_at as maturity_date,
            birth_number // 10000 as birth_year, birth_number // 100 % 100 > 50 as is_woman, A3 as region,
            A4 as inhabitants, A11 as salary, status
        from '{data}/berka/loan.parquet' as loan
        join '{data}/berka/account.parquet' as account using (account_id)
        join (from '{data}/berka/disp.parquet' where type = 'OWNER') using (account_id)
        join '{data}/berka/client.parquet' using (client_id)
        join '{data}/berka/district.parquet' on account.district_id = A1
    """
    transactions = f"""
        select cast(account_id as string) as customer_id, type as event_type, {day("date")} as event_time, amount as value
        from '{data}/berka/trans_before_loan.parquet'
    """
    yield "berka", _business(loans, transactions, ["status"])

    student = "concat(id_student, code_module, code_presentation) as customer_id"
    opens = "make_timestamp(cast(code_presentation[:4] as int), if(code_presentation[5] = 'B', 2, 10), 1, 0, 0, 0)"
    enrolments = f"""
        select {student}, '1' as episode_id, {opens} as known_at,
            known_at + to_days(cast(coalesce(date_unregistration, module_presentation_length) as int)) as ended_at,
            * exclude (id_student)
        from '{data}/oulad/studentInfo.parquet'
        natural join '{data}/oulad/studentRegistration.parquet'
        natural join '{data}/oulad/courses.parquet'
        where coalesce(date_unregistration, 1) > 0
    """
    clicks = f"""
        select {student}, activity_type as event_type, {opens} + to_days(cast(date as int)) as event_time,
            sum(sum_click) as value
        from '{data}/oulad/studentVle.parquet' natural join '{data}/oulad/vle.parquet'
        group by all
    """
    yield "oulad", _business(enrolments, clicks, ["final_result", "date_unregistration"])

    orders = f"""
        select customer_id, 'purchase' as event_type, strptime(cast(date as string), '%Y%m%d') as event_time,
            dollar_value as value, number_of_cds
        from '{data}/cdnow/cdnow_master.parquet'
    """
    customers = f"""
        select customer_id, min(event_time) as known_at, arg_min(value, (event_time, value)) as first_order_value,
            arg_min(number_of_cds, (event_time, value)) as first_order_cds, count(*) as orders_count,
            sum(value) as total_spent, avg(value) as average_order_value, max(event_time) as last_order_date,
            case when total_spent > 200 then 'gold' when total_spent > 50 then 'silver' else 'bronze' end as tier,
            if(last_order_date > '1998-04-01', 'active', 'lapsed') as status
        from ({orders})
        group by customer_id
    """
    planted = ["orders_count", "total_spent", "average_order_value", "last_order_date", "tier", "status"]
    yield "cdnow, with a customers table made from its orders", _business(customers, orders, planted)


def oulad_giveaways(enrolments: Business) -> dict[str, str]:
    """What a training adds to the search: the fields against the label, a withdrawal within 28 days."""
    rows = enrolments.rows.join(enrolments.columns)
    months = pd.concat(
        rows.assign(as_of=rows["known_at"] + pd.Timedelta(days=day)) for day in range(0, 240, 28)
    )
    months = months[months["as_of"] < months["ended_at"]].assign(weight=1.0)
    end = months["as_of"] + pd.Timedelta(days=28)
    labels = months[KEY].assign(
        label=months["date_unregistration"].notna() & (months["ended_at"] < end),
        is_indeterminate=False,
        duration=np.nan,
        outcome_value=np.nan,
        label_end=end,
        label_available_at=end,
        label_superseded_at=pd.Timestamp("2100-01-01"),
    )
    kinds = {
        name: "number" if kind.kind == "f" else "text" for name, kind in enrolments.columns.dtypes.items()
    }
    catalog = pd.DataFrame(
        {"feature": kinds.keys(), "data_type": kinds.values(), "aggregate": "value", "description": ""}
    )
    task = Task.declared("withdraws", {"label": {"event": "withdrawal", "horizon_days": 28}})
    return find_giveaways(History(TaskData(task, catalog, months, labels, end.max()))).caught


def demo(path: Path) -> None:
    """Every field and attribute of the simulated demo is honest."""
    relations = {
        name: f"select * from main_landmark_work.landmark__typed_{name}"
        for name in ("events", "attributes", "episodes")
    }
    samples = Samples(DuckDBWarehouse(duckdb.connect(path, read_only=True), relations), [])
    fields = ["loan_amount", "debt_to_income", "housing"]
    tables = [*samples.of_episodes("loan", fields), *samples.of_attributes(lambda name: True)]
    alarms = [name for table in tables for name in examine(table)]
    print(f"\ndemo\nFalse alarms: {len(alarms)} of {sum(len(table.columns) for table in tables)}", alarms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50, help="simulated businesses of each kind and size")
    parser.add_argument("--demo", type=Path, help="the database of a built demo")
    arguments = parser.parse_args()
    if arguments.seeds:
        simulations(arguments.seeds)
    if "LANDMARK_DATA" in os.environ:
        for title, business in public_data(Path(os.environ["LANDMARK_DATA"])):
            caught = business.caught()
            if title == "oulad":
                caught = {
                    name: f"(in training) {words}" for name, words in oulad_giveaways(business).items()
                } | caught
            alarms = {name: caught[name] for name in business.honest if name in caught}
            print(f"\n{title}\nFalse alarms: {len(alarms)} of {len(business.honest)}", alarms)
            for name in business.leaks:
                print(f"  {name}: {caught.get(name, 'MISSED')}")
    if arguments.demo:
        demo(arguments.demo)


if __name__ == "__main__":
    main()
