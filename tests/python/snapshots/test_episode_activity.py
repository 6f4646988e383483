"""An episode's own activity and its standing: on hand-made rows, and against the slow join on untidy ones."""

from io import StringIO

import pandas as pd
import pytest
from audit.untidy import TASKS, stock
from harness import Warehouse

EVENTS = """customer_id,episode_id,event_type,event_time,available_at,event_id
edges,,view,2024-01-03 11:59:59,,
edges,,view,2024-01-03 12:00:00,,
edges,,view,2024-01-03 13:00:00,,
edges,,quiz,2024-01-07 23:59:59,,
edges,,view,2024-01-08 00:00:00,,
edges,,contact,2024-01-05 09:00:00,,
two,a,view,2024-01-04 06:00:00,,
two,b,view,2024-01-05 06:00:00,,
two,,view,2024-01-05 07:00:00,,
two,gone,view,2024-01-06 06:00:00,,
late,,view,2024-01-04 06:00:00,2024-01-15 00:00:00,
late,,view,2024-01-05 06:00:00,2024-01-15 00:00:01,
late,,view,2024-01-02 06:00:00,2024-01-10 06:00:00,
corrected,,view,2024-01-06 06:00:00,2024-01-06 06:00:00,e1
corrected,,view,2024-01-02 06:00:00,2024-01-15 00:00:00,e1
gold1,,view,2024-02-04 23:59:59,,
gold2,,view,2024-02-05 00:00:00,,
gold3,,quiz,2024-02-06 06:00:00,,
gold3,,view,2024-02-06 07:00:00,,
gold4,,view,2024-02-07 06:00:00,2024-02-13 06:00:00,
rare0,,view,2024-02-09 06:00:00,,
"""
JANUARY = [("edges", "a"), ("two", "a"), ("two", "b"), ("late", "a"), ("corrected", "a")]
MEASURES = ["episode_events", "episode_active_days", "episode_recency"]


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """February has ten on `gold`, of whom one leaves on the 20th, and ten whose plans are rare or missing."""
    folder = tmp_path_factory.mktemp("activity")
    rows = [(customer, episode, "2024-01-03 12:00", "gold") for customer, episode in JANUARY]
    rows += [(f"gold{n}", "a", "2024-02-01 00:00", "gold") for n in range(10)]
    rows += [(f"rare{n}", "a", "2024-02-01 00:00", ["tin", "lead", None][n % 3]) for n in range(10)]
    episodes = pd.DataFrame(rows, columns=["customer_id", "episode_id", "started_at", "plan"])
    episodes = episodes.astype({"started_at": "datetime64[us]"}).assign(episode_type="plan", seats=1)
    episodes.loc[episodes.customer_id == "gold9", "ended_at"] = pd.Timestamp("2024-02-20")
    tasks = {name: TASKS[name] for name in ("churn", "applications")}
    tasks["applications"] = tasks["applications"] | {"label": {"event": "view", "horizon_days": 2}}
    warehouse = Warehouse(folder / "home", now="2024-02-27", tasks=tasks)
    warehouse.write("events", pd.read_csv(StringIO(EVENTS), parse_dates=["event_time", "available_at"]))
    path = warehouse.write("episodes", episodes).settings["episodes"]
    warehouse.settings["episodes"] = {"from": path, "fields": ["seats", "plan"]}
    return warehouse.build("landmark__episode_features").query("from landmark__episode_features")


def at(school, day):
    rows = school[(school.task == "churn") & (school.as_of == day)]
    return rows.set_index(rows.customer_id + rows.episode_id.replace("a", ""))


def test_activity_runs_from_the_instant_of_the_start_to_just_before_the_snapshot(school):
    first, second = at(school, "2024-01-08").loc["edges"], at(school, "2024-01-15").loc["edges"]
    assert first[MEASURES].tolist() == [3, 2, pytest.approx(1 / 86_400)]
    assert second[MEASURES].tolist() == [4, 3, 7]
    assert (first.episode_active_share, second.episode_active_share) == (2 / 5, 3 / 12)


def test_an_event_counts_for_the_episode_that_it_names_or_else_for_all(school):
    rows = at(school, "2024-01-08").loc[["two", "twob"]]
    assert rows[MEASURES[:2]].to_numpy().tolist() == [[2, 2], [2, 1]]


def test_a_late_event_counts_from_its_arrival_unless_it_happened_before_the_start(school):
    rows = pd.DataFrame(at(school, f"2024-01-{day}").loc["late"] for day in ("08", "15", "22"))
    assert rows.episode_events.tolist() == [0, 1, 2]
    assert rows.episode_recency.isna().tolist() == [True, False, False]


def test_a_correction_leaves_earlier_snapshots_as_they_were(school):
    assert at(school, "2024-01-08").loc["corrected", MEASURES].tolist() == [1, 1, 1.75]
    assert at(school, "2024-01-15").loc["corrected", MEASURES].fillna(-1).tolist() == [0, 0, -1]


def test_a_standing_is_the_share_of_peers_below_with_ties_as_half(school):
    gold = at(school, "2024-02-12").loc[[f"gold{n}" for n in range(5)]]
    assert gold.episode_standing_events.tolist() == [0.35, 0.8, 0.8, 0.95, 0.35]
    assert gold.episode_standing_days.tolist() == [0.35, 0.85, 0.85, 0.85, 0.35]
    assert gold.episode_standing_7d.tolist() == [0.4, 0.4, 0.85, 0.95, 0.4]
    assert gold.episode_standing_recency.tolist() == [0.65, 0.25, 0.15, 0.05, 0.65]
    assert gold.episode_standing_of_quiz.tolist() == [0.45, 0.45, 0.45, 0.95, 0.45]


def test_a_peers_late_event_moves_a_standing_and_its_date_from_its_arrival(school):
    before, after = at(school, "2024-02-12").loc["gold0"], at(school, "2024-02-19").loc["gold0"]
    assert (before.episode_standing_events, after.episode_standing_events) == (0.35, 0.3)
    assert before.feature_max_available_at == pd.Timestamp("2024-02-06 07:00")
    assert after.feature_max_available_at == pd.Timestamp("2024-02-13 06:00")


def test_rare_values_are_pooled_and_too_few_peers_give_no_standing(school):
    standing = at(school, "2024-02-12").episode_standing_events
    assert standing[["rare0", "rare1", "rare2"]].tolist() == [0.95, 0.45, 0.45]
    assert standing[["edges", "two"]].isna().all()
    # With one gone, `gold` is rare too.
    assert at(school, "2024-02-26").episode_standing_events["gold3"] == 18.5 / 19


def test_a_task_that_decides_once_has_neither(school):
    once = school[school.task == "applications"]
    assert len(once) == 25
    assert once.filter(regex="episode_(events|active|recency|standing)").isna().all(axis=None)


@pytest.mark.parametrize("every", ["week", "36 hours"])
def test_the_slow_join_agrees_on_untidy_data(warehouse, every):
    warehouse.settings |= {
        "now": "2024-04-16 06:00:00",
        "tasks": {"churn": TASKS["churn"] | {"every": every}},
    }
    built = stock(warehouse, seed=1).build("landmark__episode_features")
    slow = built.query("""
        with joined as (
            select
                d.customer_id, d.episode_id, d.as_of, date_trunc('month', started_at) as started_month,
                count(event_time) as episode_events,
                count(distinct cast(event_time as date)) as episode_active_days,
                epoch(d.as_of - max(event_time)) / 86400 as episode_recency,
                count(*) filter (event_time >= d.as_of - interval 28 days) as recent
            from landmark__episode_decisions as d
            join landmark__input_episodes as e on d.account_id = e.customer_id and d.episode_id = e.episode_id
            left join landmark__events as v
                on d.customer_id = v.customer_id and event_type not in ('contact', 'holdout')
                and event_time >= started_at and event_time < d.as_of
                and known_from <= d.as_of and d.as_of < known_until
            group by 1, 2, 3, 4
        )
        select * exclude (started_month, recent), (
            select if(count(*) >= 10, avg((sign(own.recent - peer.recent) + 1) / 2), null) from joined as peer
            where peer.as_of = own.as_of and peer.started_month = own.started_month
        ) as episode_standing_28d
        from joined as own order by all
    """)
    fast = built.query(f"select {', '.join(slow)} from landmark__episode_features order by all")
    assert slow.episode_events.sum() > 1000
    assert slow.episode_standing_28d.count() > 10
    pd.testing.assert_frame_equal(fast, slow, check_dtype=False)
