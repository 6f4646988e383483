"""Tasks with `per`, on a simulated shop with late and corrected lines: against pandas, under planted leaks, and by night."""

import shutil

import numpy as np
import pandas as pd
import pytest
from audit.test_time_travel import edit, failures, when
from harness import Warehouse, host_project

pytestmark = pytest.mark.nights

NOW = pd.Timestamp("2024-08-05 06:00")
WINDOW = pd.Timedelta(days=28)
KEY = ["customer_id", "episode_id", "as_of"]
AIM = "kid's \\ 39"
LABEL = {"event": "purchase", "horizon_days": 28}
TASKS = {
    "items": {"label": LABEL | {"per": "item_id"}, "top": 4, "candidates": 15},
    "new_categories": {"label": LABEL | {"per": "category", "only_new": True}, "top": 2, "candidates": 5},
}

# The model, the right SQL, the wrong SQL, and what the audit must say.
FAULTS = {
    "popularity over all time": (
        "popularity",
        "count(*) as customers_all",
        "max(count(*)) over (partition by task, episode_id) as customers_all",
        "differs in candidate_repeats",
    ),
    "popularity of the next snapshot chooses": (
        "popularity",
        "order by items.customers_28d desc",
        "order by (select sum(customers_28d) from items as later where later.episode_id = items.episode_id) desc",
        "landmark__spine differs in whether the row exists",
    ),
    "what is bought later is a candidate": (
        "candidates",
        "    from holdings\n\n",
        "    from holdings union all select task, members.as_of, customer_id, episode_id, 0, null, null, null, null "
        "from holdings as later inner join members using (task, customer_id) ",
        "landmark__spine differs in whether the row exists",
    ),
    "a line counts before it arrived": (
        "holdings",
        "picks.known_from <= calendar.as_of",
        "true",
        "differs in",
    ),
    "peers come from later snapshots": (
        "peer_shares",
        "on peers.snapshot_no = panel_items.snapshot_no and",
        "on",
        "pair_peer_share",
    ),
}


def lines():
    """Each customer keeps to one of four aisles of ten items, and mostly to two items in it."""
    random, count = np.random.default_rng(0), 9000
    customer = random.integers(0, 300, count)
    habit = customer % 4 * 10 + (customer // 4 + random.integers(0, 2, count)) % 10
    aisle = customer % 4 * 10 + random.integers(0, 10, count)
    item = np.choose(
        random.choice(3, count, p=[0.6, 0.3, 0.1]), [habit, aisle, random.integers(0, 40, count)]
    )
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 270 * 24, count), "h")
    first = pd.DataFrame(
        {"event_id": range(count), "customer_id": [f"c{n}" for n in customer], "event_time": time}
    )
    first = first.assign(
        event_type="purchase",
        item_id=[AIM if n == 39 else f"i{n}" for n in item],
        category=[None if n == 0 else f"{random.choice(['k', 'K'])}{n // 2}" for n in item],
        value=5,
        available_at=time + pd.to_timedelta(random.choice([0] * 19 + [3], count), "D"),
    )
    corrected = first[::40].assign(
        item_id="i7", category="k3", available_at=lambda rows: rows.available_at + WINDOW / 2
    )
    return pd.concat([first, corrected], ignore_index=True)


def known(moment, column):
    rows = lines()[lambda rows: rows.available_at <= moment].drop_duplicates("event_id", keep="last")
    return rows.assign(episode_id=rows[column].str.lower()).dropna(subset="episode_id")


def pairs(rows):
    return set(zip(rows.customer_id, rows.episode_id, strict=True))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    package = host_project(folder / "project") / "dbt_packages/landmark"
    for fault, (model, right, wrong, _) in FAULTS.items():
        edit(package, model, right, when(fault, wrong, right))
    campaigns = {
        "aimed": {"task": "items", "aim_at": AIM, "top": 40},
        "any_case": {"task": "new_categories", "aim_at": "K5", "top": 20},
        "mistyped": {"task": "items", "aim_at": "i 1"},
        "best": {"task": "new_categories", "top": 30, "rank_by": "random"},
        "random": {"task": "items", "aim_at": AIM, "top": 50, "rank_by": "random"},
    }
    warehouse = Warehouse(folder / "home", folder / "project", tasks=TASKS, campaigns=campaigns, now=str(NOW))
    return warehouse.write("events", lines()).build()


def copy_of(shop, tmp_path):
    return Warehouse(shutil.copytree(shop.home, tmp_path / "home"), shop.project, **shop.settings)


@pytest.mark.parametrize("task", TASKS)
def test_rows_labels_and_misses_equal_a_count_by_hand(shop, task):
    column, only_new = TASKS[task]["label"]["per"], "only_new" in TASKS[task]["label"]
    rows = shop.query("from landmark__snapshots where task = ? and label is not null", task)
    missed = shop.query("from landmark__missed_candidates where task = ?", task)
    assert (
        rows[~rows.episode_id.isin([AIM, "k5"])].groupby(["as_of", "customer_id"]).size().max()
        == TASKS[task]["candidates"]
    )
    assert rows.as_of.nunique() >= 5
    for as_of, listed in rows.groupby("as_of"):
        past = known(as_of, column)[lambda rows, as_of=as_of: rows.event_time < as_of]
        later = known(NOW, column)[
            lambda rows, as_of=as_of: rows.event_time.between(as_of, as_of + WINDOW, "left")
        ]
        wanted = pairs(later[later.customer_id.isin(listed.customer_id)]) - (
            pairs(past) if only_new else set()
        )
        assert pairs(listed[listed.label == 1]) == wanted & pairs(listed)
        assert missed.missed_count[missed.as_of == as_of].sum() == len(wanted - pairs(listed)) > 0
        assert bool(pairs(listed) & pairs(past)) != only_new

        days = past.groupby(KEY[:2]).event_time.agg(lambda times: times.dt.date.nunique())
        assert list(listed.pair_days_all) == list(days.reindex(listed.set_index(KEY[:2]).index, fill_value=0))
        recent = past[past.event_time >= as_of - WINDOW]
        share = 100 * recent.groupby("episode_id").customer_id.nunique() / recent.customer_id.nunique()
        assert list(listed.candidate_share_28d) == pytest.approx(
            list(share.reindex(listed.episode_id, fill_value=0))
        )


def test_similar_customers_bring_in_the_customers_own_aisle(shop):
    shares = (
        shop.query("""
        select cast(substr(customer_id, 2) as int) % 4 = try_cast(substr(episode_id, 2) as int) // 10 as is_own_aisle,
            avg(pair_peer_share) as peers, avg(pair_affinity) as affinity
        from landmark__episode_features where task = 'items' and pair_days_all = 0 and as_of > '2024-06-01' group by all
    """)
        .dropna()
        .set_index("is_own_aisle")
    )
    assert (shares.loc[True] > 2 * shares.loc[False]).all()


def test_each_customer_has_their_top_and_whatever_is_aimed_at(shop):
    scores = shop.query("from landmark__scores where task = 'items' order by customer_id, rank")
    assert set(scores[scores["rank"] <= 4].groupby("customer_id")["rank"].agg(tuple)) == {(1, 2, 3, 4)}
    assert set(scores.episode_id[scores["rank"] > 4]) == {AIM}
    assert (scores.episode_id == AIM).sum() == 300
    assert (scores.groupby("customer_id").score.diff().dropna() <= 0).all()
    assert scores.reason_1.notna().all()


def test_the_lists_beat_popularity_and_are_calibrated(shop):
    tested = shop.query("from landmark__metrics where task = 'items' and split = 'test'")
    served = tested[tested.is_served].set_index("metric").value
    assert served.map_at_10 > 2 * tested.query("model == 'popularity' and metric == 'map_at_10'").value.item()
    assert served.ece < 0.03
    assert 0.8 < served.coverage < 1
    assert "had been considered for their lists" in (shop.home / "report.html").read_text()


def test_campaigns_draw_by_their_aim(shop):
    drawn = shop.query("from landmark__audiences")
    aimed = drawn[drawn.campaign_id == "aimed"]
    assert list(aimed.episode_id) == [AIM] * 40
    assert (aimed.customer_id.str[1:].astype(int) % 4 == 3).mean() > 0.9
    assert drawn.customer_id[drawn.campaign_id == "best"].nunique() == 30
    ranks = shop.query("""
        select rank from landmark__audiences join landmark__scores using (task, customer_id, episode_id)
        where campaign_id = 'best'
    """)
    assert (ranks["rank"] == 1).mean() > 0.9
    assert "mistyped" not in set(drawn.campaign_id)
    alerts = shop.query("select subject from landmark__alerts where kind = 'unknown_campaign_aim'")
    assert list(alerts.subject) == ["campaign mistyped, i 1"]


def test_a_later_model_adds_nothing_to_a_list_in_the_history_and_outcomes_come_in(shop, tmp_path):
    copy = copy_of(shop, tmp_path)
    first = copy.query("from landmark__score_history order by all")
    wider = TASKS | {"items": TASKS["items"] | {"top": 6}}
    copy.build(tasks=wider, now=str(NOW + pd.Timedelta(days=1)))
    assert len(copy.query("from landmark__scores where task = 'items' and rank = 6")) == 300
    pd.testing.assert_frame_equal(copy.query("from landmark__score_history order by all"), first)

    # The first aim was no candidate of its own accord for most of those who were drawn at random.
    campaigns = shop.settings["campaigns"] | {"random": {"task": "items", "aim_at": "i3"}}
    copy.build(now=str(NOW + pd.Timedelta(days=42)), campaigns=campaigns | {"aimed": campaigns["random"]})
    outcomes = copy.query("from landmark__campaign_outcomes where as_of <= ?", NOW)
    assert dict(outcomes.groupby("campaign_id").label.count()) == {
        "aimed": 40,
        "random": 50,
        "best": 30,
        "any_case": 20,
    }
    assert not copy.query("from landmark__score_outcomes").query("task == 'items'").is_level_off.item()


def test_a_healthy_build_passes_time_travel(shop):
    findings = shop.query("from landmark__time_travel")
    assert findings.is_passed.all()
    assert findings.groupby("model").row_count.max().min() > 300
    assert "landmark__episode_features" in set(findings.model)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_leak_stops_the_build_and_is_named(shop, tmp_path, monkeypatch, fault):
    monkeypatch.setenv("PLANTED", fault)
    copy = copy_of(shop, tmp_path)
    assert failures(copy).is_fatal["time_travel"]
    details = copy.query(
        "select detail from landmark__time_travel where not is_passed and detail like '%altered%'"
    )
    assert details.detail.str.contains(FAULTS[fault][3]).any(), details.detail.tolist()


def test_events_without_the_column_are_refused(warehouse):
    warehouse.write("events", lines().drop(columns="category"))
    outcome = warehouse.dbt("run", "--select", "+landmark__spine", tasks=TASKS, now=str(NOW))
    assert not outcome.success
    assert "Map `category` in the `columns`" in outcome.log


def test_a_column_that_goes_blank_stops_the_build(warehouse):
    warehouse.write(
        "events", lines().assign(category=lambda rows: rows.category[rows.event_time < "2024-07-29"])
    )
    outcome = warehouse.dbt("run", "--select", "+landmark__spine", tasks=TASKS, now=str(NOW))
    assert not outcome.success
    assert "ranks by category, which 0% of its events since 2024-07-" in outcome.log


def test_the_limit_on_the_spine_counts_candidates(shop, tmp_path):
    copy = copy_of(shop, tmp_path)
    estimate = copy.query("select row_count from landmark__spine_size").row_count.item()
    assert estimate == pytest.approx(len(copy.query("from landmark__spine")), rel=0.1)
