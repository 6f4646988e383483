"""Runs the recipes that accuracy.py does not on public data, and prints their test results.

LANDMARK_DATA=<folder of the public data sets> python benchmarks/recipes.py [data set ...]
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
from timed_build import build

Save = Callable[[str, str], str]


def tmall_2014(data: Path, save: Save) -> dict[str, Any]:
    # The file gives no year.
    events = f"""
        select user_id as customer_id, brand_id as item_id, ['click', 'purchase', 'favourite', 'cart'][type + 1] as event_type,
            strptime('2013-' || visit_datetime, '%Y-%m-%d') as event_time
        from '{data}/events.parquet'
    """
    return {
        "events": save("events", events),
        "tasks": {
            "purchase_7d": {"label": {"event": "purchase", "horizon_days": 7}},
            "first_order_3d": {
                "every": "day",
                "population": {"has": "click", "lacks": "purchase"},
                "label": {"event": "purchase", "horizon_days": 3},
            },
        },
    }


def us_lapse(data: Path, save: Save) -> dict[str, Any]:
    # Rows are sorted by duration and DJIA is the last value seen, so neither the row number nor DJIA may be used.
    policies = f"""
        select md5(cast(row_number() over () as string)) as customer_id, 'policy' as episode_id, 'policy' as episode_type,
            cast("issue.date" as timestamp) as started_at,
            if("termination.cause" != 'in-force', started_at + to_days(cast(duration * 91.31 as int)), null) as ended_at,
            gender, "acc.death.rider", "premium.frequency", "risk.state", "underwriting.age", "living.place", "annual.premium"
        from '{data}/uslapseagent.parquet'
    """
    episodes = save("episodes", policies)
    fields = (
        "gender acc.death.rider premium.frequency risk.state underwriting.age living.place annual.premium"
    )
    return {
        "events": {"from": episodes, "columns": {"event_time": "started_at"}, "event_type": "issued"},
        "episodes": {"from": episodes, "fields": fields.split()},
        "now": "2008-12-01",
        "tasks": {
            "lapse_90d": {
                "every": "month",
                "from": "2007-01-01",
                "population": {"episode": "policy"},
                "label": {"episode_ends": True, "horizon_days": 90},
                "predict": ["survival"],
            }
        },
    }


def complete_journey(data: Path, save: Save) -> dict[str, Any]:
    events = f"""
        select household_id as customer_id, 'purchase' as event_type, min(transaction_timestamp) as event_time,
            sum(sales_value) as value, null as episode_id
        from '{data}/transactions.parquet' group by household_id, basket_id having value > 0
        union all
        select household_id, 'redemption', redemption_date, null, cast(campaign_id as string)
        from '{data}/coupon_redemptions.parquet'
    """
    # The data has the drop's date only; each list is taken to be drawn four weeks before.
    mailings = f"""
        select household_id as customer_id, campaign_id as episode_id, 'mailing' as episode_type,
            cast(start_date as timestamp) - interval 28 days as started_at, campaign_type
        from '{data}/campaigns.parquet' join '{data}/campaign_descriptions.parquet' using (campaign_id)
    """
    return {
        "events": save("events", events),
        "episodes": {"from": save("episodes", mailings), "fields": ["campaign_type"]},
        "tasks": {
            "inactive_28d": {
                "population": {"has": "purchase", "within_days": 56},
                "label": {"absent": "purchase", "horizon_days": 28},
                "predict": ["survival"],
            },
            "mail_response": {
                "every": "episode",
                "from": "2017-01-01",
                "population": {"episode": "mailing"},
                "label": {"event": "redemption", "gap_days": 28, "horizon_days": 42},
            },
        },
    }


def run(recipe: Callable[[Path, Save], dict[str, Any]], folder: Path) -> None:
    def save(name: str, sql: str) -> str:
        duckdb.sql(sql).write_parquet(path := str(folder / f"{name}.parquet"))
        return path

    build(folder, recipe(Path(os.environ["LANDMARK_DATA"]) / recipe.__name__, save))
    with duckdb.connect(folder / "landmark.duckdb", read_only=True) as connection:
        rows = connection.execute("""
            select task, coalesce(predictor, status.message),
                (select format('{:,} | {:.1f}%', count(label), 100 * avg(label))
                    from landmark__test_scores as t where t.task = status.task),
                (select string_agg(format('{} {:.3f}', metric, value), ', ' order by metric desc) from landmark__metrics as m
                    where m.task = status.task and split = 'test' and metric in ('roc_auc', 'concordance') and is_served)
            from landmark__task_status as status left join landmark__models using (task, model_id)
            order by task
        """).fetchall()
    for row in rows:
        print("|", " | ".join(map(str, [recipe.__name__, *row])), "|", flush=True)


if __name__ == "__main__":
    if "LANDMARK_DATA" not in os.environ:
        sys.exit("Set LANDMARK_DATA to the folder of public data sets.")
    print("| Data | Task | Served | Test rows | Positive | On the test |\n|---|---|---|---|---|---|")
    for recipe in (tmall_2014, us_lapse, complete_journey):
        if recipe.__name__ in (sys.argv[1:] or [recipe.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                run(recipe, Path(scratch))
