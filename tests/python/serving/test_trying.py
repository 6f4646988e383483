"""`landmark try` and the Python API, beside a real build."""

import hashlib
import shutil

import pandas as pd
import pytest
from harness import ROOT, Warehouse, host_project
from serving.weekly_shop import SETTINGS, Shop, monday

from landmark.api import Landmark, Refusal
from landmark.state.erasure import id_hash, record

pytestmark = pytest.mark.nights

LEAK = """
select spine.customer_id, spine.as_of, count(events.customer_id) as coming
from {{ ref('landmark__spine') }} as spine
left join {{ ref('landmark__events') }} as events on spine.customer_id = events.customer_id and events.event_type = 'purchase'
group by 1, 2
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, shop = tmp_path_factory.mktemp("trying"), Shop()
    for week in range(24):
        shop.live(week)
    warehouse = Warehouse(
        folder / "home", host_project(folder / "shop", leak=LEAK), **SETTINGS, now=str(monday(24))
    )
    return warehouse.write("events", shop.events).build(), shop.events


@pytest.fixture
def api(built, monkeypatch):
    def api(**settings):
        variables = {f"landmark_{name}": each for name, each in (built[0].settings | settings).items()}
        return Landmark(built[0].project, profiles_dir=ROOT, vars=variables)

    monkeypatch.setenv("LANDMARK_HOME", str(built[0].home))
    return api


def stored(warehouse):
    files = (path for path in warehouse.home.rglob("*") if path.is_file())
    return {path: hashlib.md5(path.read_bytes()).hexdigest() for path in files}


def test_tries_stand_beside_the_serving_model_and_store_nothing(built, api):
    warehouse, _ = built
    before = stored(warehouse)
    serving, same = api().try_task().to_dict("records")
    assert same == serving | {
        "try": "try 1",
        "value": pytest.approx(serving["value"]),
        "average": pytest.approx(serving["average"]),
    }

    feature = "bought={event: purchase, agg: count, days: [28]}"
    printed = warehouse.landmark("try", "buys", "--set", "label.horizon_hours=48", "--feature", feature).log
    assert "in the next 48 hours" in printed and "bought_28d: " in printed and "another question" in printed
    lines = {line[:7].strip(): line for line in printed.splitlines()}
    assert f"{serving['value']:.3f}" in lines["serving"] and "try 1" in lines
    assert lines["try 2"].endswith("label.horizon_hours=48, with bought")
    assert stored(warehouse) == before


def test_a_try_learns_nothing_from_the_test_period(built, api, tmp_path):
    """Other outcomes in the last weeks leave its figures as they were."""
    warehouse, events = built
    is_tested = (events.event_time >= monday(20)) & (events.event_type == "purchase")
    events.assign(customer_id=events.customer_id.mask(is_tested, events.customer_id.shift(7))).to_parquet(
        tmp_path / "other.parquet"
    )
    fixed = {"test_from": str(monday(20))}
    first, other = (
        api(events=str(path)).try_task("buys", fixed).iloc[-1]
        for path in (warehouse.settings["events"], tmp_path / "other.parquet")
    )
    assert first.value == other.value > 0.6 and first.last_as_of < f"{monday(20):%Y-%m-%d}"


def test_no_change_moves_a_try_into_the_serving_model_s_test_period(built, api):
    tested_from = built[0].query("from landmark__splits where split = 'test'").first_as_of.item()
    tried = api().try_task("buys", {"test_from": str(monday(30))}).iloc[-1]
    assert tried.last_as_of < f"{tested_from:%Y-%m-%d}"


def test_whoever_was_erased_while_the_database_was_away_stays_out(built, api, tmp_path, monkeypatch):
    home, gone = shutil.copytree(built[0].home, tmp_path / "home"), built[1].customer_id.iloc[0]
    monkeypatch.setenv("LANDMARK_HOME", str(home))
    assert gone in set(api().training_frame("buys").customer_id)
    record(home, {id_hash(gone)}, 0, "erasure")
    assert gone not in set(api().training_frame("buys").customer_id)


def test_a_leaking_feature_model_gets_no_figure(api):
    with pytest.raises(Refusal, match=r"flatter.*leak differs in coming"):
        api(feature_models=["leak"]).try_task()


def test_a_training_frame_holds_only_what_was_known(built, api):
    _, events = built
    frame = api().training_frame("buys", known_at=monday(10))
    assert frame.attrs["inputs"] == ["views_7d"] and frame.label_available_at.max() <= monday(
        10
    ) < frame.as_of.max() + pd.Timedelta(days=15)
    weeks = events.assign(as_of=events.event_time.dt.to_period("W").dt.start_time)
    counts = weeks.groupby(["event_type", "customer_id", "as_of"]).size()
    for row in frame.sample(200, random_state=0).itertuples():
        assert row.views_7d == counts.get(("view", row.customer_id, row.as_of - pd.Timedelta(weeks=1)), 0)
        assert row.label == counts.get(("purchase", row.customer_id, row.as_of), 0)


def test_scores_come_as_frames_and_mistakes_are_named(built, api, monkeypatch, tmp_path):
    scores = api().scores("buys")
    assert list(scores.score) == list(built[0].query("from landmark__scores order by score desc").score)
    assert sorted(api().customers().buys_score) == sorted(scores.score)
    with pytest.raises(Refusal, match="name one of the tasks: buys"):
        api().try_task("byus")
    with pytest.raises(Refusal, match="names the event type 'purchaes'"):
        api().try_task("buys", {"label": {"event": "purchaes"}})

    monkeypatch.setenv("LANDMARK_HOME", str(tmp_path / "unbuilt"))
    with pytest.raises(Refusal, match="has published nothing"):
        api().scores()
    assert api().try_task()["try"].iloc[0] != "serving" and not (tmp_path / "unbuilt").exists()
