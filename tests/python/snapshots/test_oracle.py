"""The ledger against the plain range join, on random data with ties, late arrivals, corrections, links and zones."""

import duckdb
import pandas as pd
import pytest
from harness import Warehouse
from random_events import START, random_inputs, write_in_zones

NOW, EARLIER = pd.Timestamp("2024-04-22"), pd.Timestamp("2024-03-04")
WINDOWS = [1, 7, 30, "all"]

# What each aggregate means, over the visible events that are in the window.
PLAIN = {
    "count": "count(event_time) {where}",
    "sum": "coalesce(sum(value) {where}, 0)",
    "mean": "avg(value) {where}",
    "stddev": "stddev_samp(value) {where}",
    "min": "min(value) {where}",
    "max": "max(value) {where}",
    "orders": "count(distinct order_id) {where} + count(case when order_id is null then event_time end) {where}",
    "active_days": "count(distinct date_trunc('day', event_time)) {where}",
    "active_weeks": "count(distinct date_trunc('week', event_time)) {where}",
    "distinct": "count(distinct item_id) {where}",
    "sessions": "count(case when opens_session then 1 end) {where}",
}
FEATURES = {
    f"f_{agg}": {"event": ["purchase", "view"], "agg": agg, "days": WINDOWS}
    | ({"column": "item_id"} if agg == "distinct" else {})
    for agg in [*PLAIN, "gap_mean", "gap_stddev"]
} | {
    "f_recency": {"event": ["purchase", "view"], "agg": "recency"},
    "f_tenure": {"event": ["purchase", "view"], "agg": "tenure"},
    "f_previous": {"event": ["purchase", "view"], "agg": "previous_recency"},
    # Few events, amounts below zero, and a window that no sum shares and that is longer than theirs.
    "f_best": {
        "event": "purchase",
        "agg": "max",
        "days": [2.5, 45, "all"],
        "column": "margin",
        "where": {"channel": "web"},
    },
    "f_filtered": {
        "event": "purchase",
        "agg": "sum",
        "days": [30],
        "column": "margin",
        "where": {"channel": ["web", "it's"], "value": {"min": 20}},
    },
}
WEEKLY = {
    "weekly": {
        "population": {"has": "purchase", "within_days": 10, "lacks": "return", "lacks_within_days": 3},
        "targeting": {"has": "view", "within_days": 2},
        "label": {"event": "purchase", "gap_days": 1, "horizon_days": 3},
    }
}
MIXED = WEEKLY | {
    "monthly": {"every": "month", "score_every": "day", "label": {"absent": "purchase", "horizon_months": 1}},
    "hourly": {"every": "36 hours", "label": {"event": "purchase", "agg": "sum", "horizon_hours": 12}},
    "lines": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 9},
    },
}


@pytest.fixture(scope="module", params=[(1, WEEKLY), (2, MIXED)], ids=["one grid", "grids and lines"])
def built(request, tmp_path_factory):
    seed, tasks = request.param
    events, identities = random_inputs(seed)
    warehouse = Warehouse(
        tmp_path_factory.mktemp("oracle"),
        tasks=tasks,
        features=FEATURES,
        default_features=False,
        now=str(NOW),
    )
    events = write_in_zones(warehouse, events)
    warehouse.write("identities", identities).build("landmark__snapshots")
    oracle = duckdb.connect()
    for name in ("spine", "features", "episode_features", "label_versions", "label_windows", "lines"):
        oracle.register(name, warehouse.query(f"select * from landmark__{name}"))
    oracle.register("events", events)
    oracle.register("landmark_events", warehouse.query("from landmark__events"))
    oracle.register("identities", identities)
    oracle.execute(f"""
        create macro linked_to(id, moment) as coalesce(
            (select arg_max(customer_id, linked_at) from identities where visitor_id = id and available_at <= moment), id
        );
        -- The only circle is of two ids, and no chain is longer than four.
        create macro owner(id, moment) as (
            with recursive walk (here, hops) as (
                select id, 0 union all select linked_to(here, moment), hops + 1 from walk where hops < 6
            )
            select min(here) from walk where hops >= 5
        );
        create macro signed_in(visitor, happened_at, moment) as coalesce(
            (select arg_max(customer_id, linked_at) from identities
                where visitor_id = visitor and available_at <= moment and linked_at - interval 30 minutes <= happened_at),
            (select arg_min(customer_id, linked_at) from identities where visitor_id = visitor and available_at <= moment),
            visitor
        );
        create table dated as
        select * replace (case
            when event_id is null or event_time < min(available_at) over same_event then event_time
            else arg_min(event_time, available_at) over same_event
        end as event_time)
        from events window same_event as (partition by event_id);
        create table moments as
        select as_of as moment from spine
        union select unnest(generate_series(timestamp '{START}', timestamp '{NOW}', interval 7 days));
        create table owners as
        select id, moment, owner(id, moment) as owner_id
        from moments, (select visitor_id from identities union select customer_id from identities) as ids (id);
        create macro known(moment_at) as table
        select standing.* exclude (own_id) replace (coalesce(owner_id, own_id) as customer_id)
        from (
            select *, coalesce(customer_id, signed_in(versions.visitor_id, versions.event_time, moment_at)) as own_id
            from dated as versions
            where available_at <= moment_at and not is_deleted and not exists (
                select 1 from dated as newer
                where newer.event_id = versions.event_id
                    and newer.available_at > versions.available_at and newer.available_at <= moment_at
            )
        ) as standing
        left join (from owners where moment = moment_at) on own_id = id;
        create table visible as
        select as_of, seen.* from (select distinct as_of from spine), known(as_of) as seen where event_time < as_of;
    """)
    return warehouse, oracle, tasks


def assert_same(found, expected, key):
    expected = expected.sort_values(key).reset_index(drop=True)
    assert len(expected) > 10
    found = found.sort_values(key).reset_index(drop=True)[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-6, rtol=1e-9)


def window(days, column="event_time"):
    return "" if days == "all" else f"filter (where {column} >= as_of - interval {days} days)"


def name(agg, days):
    return f"f_{agg}_{days}" + ("" if days == "all" else "d")


def test_every_aggregate_equals_the_range_join(built):
    _, oracle, _ = built
    columns = [
        f"cast({sql.format(where=window(days))} as double) as {name(agg, days)}"
        for agg, sql in PLAIN.items()
        for days in WINDOWS
    ]
    best = "max(case when event_type = 'purchase' and channel = 'web' then margin end)"
    expected = oracle.sql(f"""
        with seen as (
            select *, coalesce(event_time - lag(event_time) over (
                partition by customer_id, as_of order by event_time) > interval 30 minutes, true) as opens_session
            from visible where event_type != 'return'
        )
        select customer_id, as_of, {", ".join(columns)},
            epoch(as_of - max(event_time)) / 86400 as f_recency,
            epoch(as_of - min(event_time)) / 86400 as f_tenure,
            {best} filter (where event_time >= as_of - interval 60 hours) as f_best_2_5d,
            {best} {window(45)} as f_best_45d, {best} as f_best_all,
            coalesce(sum(margin) filter (where event_time >= as_of - interval 30 days and event_type = 'purchase'
                and channel != 'shop' and value >= 20), 0) as f_filtered_30d
        from (select distinct customer_id, as_of from spine) left join seen using (customer_id, as_of)
        group by customer_id, as_of
    """).df()
    assert_same(oracle.table("features").df(), expected, ["customer_id", "as_of"])


def test_gaps_are_measured_as_each_event_became_visible(built):
    warehouse, oracle, _ = built
    oracle.register("spans", warehouse.query("select * from landmark__events where event_type != 'return'"))
    columns = [
        f"{function}(gap) {window(days, 'previous')} as {name(agg, days)}"
        for agg, function in [("gap_mean", "avg"), ("gap_stddev", "stddev_samp")]
        for days in WINDOWS
    ]
    expected = oracle.sql(f"""
        with shown as (
            select distinct customer_id, event_time, greatest(event_time + interval 1 microsecond, known_from) as shown_at
            from spans where shown_at < known_until
        ),
        gaps as (
            select this.*, max(before.event_time) as previous, date_diff('day', previous, this.event_time) as gap
            from shown as this join shown as before on this.customer_id = before.customer_id
                and (before.shown_at, before.event_time) < (this.shown_at, this.event_time)
            group by this.customer_id, this.event_time, this.shown_at
        )
        select features.customer_id, as_of, {", ".join(columns)}, epoch(as_of - max(previous)) / 86400 as f_previous
        from features left join gaps on features.customer_id = gaps.customer_id and shown_at <= as_of and gap > 0
        group by features.customer_id, as_of
    """).df()
    assert_same(oracle.table("features").df(), expected, ["customer_id", "as_of"])


def test_the_population_is_who_qualified_then(built):
    _, oracle, _ = built
    expected = oracle.sql(f"""
        select customer_id, as_of, bool_or(event_type = 'view' and event_time >= as_of - interval 2 days) as eligible
        from generate_series(timestamp '{START}', timestamp '{NOW}', interval 7 days) as mondays (as_of), known(as_of)
        where event_time < as_of
        group by all
        having bool_or(event_type = 'purchase' and event_time >= as_of - interval 10 days)
            and not bool_or(event_type = 'return' and event_time >= as_of - interval 3 days)
    """).df()
    assert_same(oracle.sql("from spine where task = 'weekly'").df(), expected, ["customer_id", "as_of"])


@pytest.mark.parametrize("cutoff", [EARLIER, NOW])
def test_label_versions_hold_what_was_known_at_a_cutoff(built, cutoff):
    _, oracle, _ = built
    # A linked id is credited with its customer's outcomes too, which other tests cover.
    unlinked = "customer_id not in (select visitor_id from identities) and customer_id like 'c%'"
    expected = oracle.sql(f"""
        with lines as (from known(timestamp '{cutoff}')),
        spans as (from landmark_events where known_from <= '{cutoff}'),
        -- An order is dated by its earliest line, of those that stood when each line became the customer's.
        seen as (
            select lines.* replace (coalesce((
                select min(earlier.event_time) from spans as this join spans as earlier using (customer_id, order_id, event_type)
                where this.customer_id = lines.customer_id and this.order_id = lines.order_id and this.event_type = 'purchase'
                    and this.available_at = lines.available_at and this.event_time = lines.event_time
                    and this.event_id is not distinct from lines.event_id and this.known_until > '{cutoff}'
                    and earlier.known_from <= this.known_from and earlier.known_until > this.known_from
            ), event_time) as event_time)
            from lines
        )
        select spine.task, spine.customer_id, spine.as_of, case spine.task
            when 'weekly' then sign(count(event_time)) when 'monthly' then 1 - sign(count(event_time))
            else coalesce(sum(value), 0) end as label
        from spine join label_windows using (task, as_of)
        left join seen on spine.customer_id = seen.customer_id and event_type = 'purchase'
            and event_time >= as_of + if(task = 'weekly', interval 1 day, interval 0 days)
            and event_time < as_of + case task
                when 'weekly' then interval 4 days when 'monthly' then interval 1 month else interval 12 hours end
        where matured_at <= '{cutoff}' and task != 'lines'
            and spine.customer_id in (select customer_id from spine where {unlinked})
        group by spine.task, spine.customer_id, spine.as_of
    """).df()
    found = oracle.sql(f"""
        from label_versions where task != 'lines' and {unlinked}
        and label_available_at <= '{cutoff}' and label_superseded_at > '{cutoff}'
    """).df()
    assert_same(found, expected, ["task", "customer_id", "as_of"])


def test_product_and_category_history_equal_the_range_join(built):
    warehouse, oracle, tasks = built
    if "lines" not in tasks:
        assert oracle.table("episode_features").df().empty
        return
    oracle.register("returns", warehouse.query("select * from landmark__returns where is_matched"))
    for level, same in [
        ("item", "item_id"),
        ("category", "category"),
        ("customer_item", "customer_id, item_id"),
    ]:
        earlier = " and ".join(f"other.{column} = lines.{column}" for column in same.split(", "))
        expected = oracle.sql(f"""
            select customer_id, episode_id, as_of,
                (select count(*) from lines as other where {earlier} and other.as_of <= lines.as_of
                    and other.event_time < lines.as_of and other.event_time >= lines.as_of - interval 90 days
                ) as {level}_lines_90d,
                (select count(distinct (customer_id, episode_id, as_of))
                    from lines as other join returns using (customer_id, episode_id, as_of) where {earlier}
                    and returned_at < lines.as_of and known_from <= lines.as_of and known_until > lines.as_of
                ) as {level}_returns_all
            from lines where category is not null
        """).df()
        assert expected[f"{level}_returns_all"].max() > 0
        found = oracle.sql("from episode_features where line_category is not null").df()
        assert_same(found, expected, ["customer_id", "episode_id", "as_of"])


def test_a_build_in_the_past_equals_the_history_of_a_later_one(built, tmp_path):
    warehouse, _, _ = built
    past = Warehouse(tmp_path, **warehouse.settings).build("landmark__snapshots", now=str(EARLIER))
    key = ["task", "customer_id", "episode_id", "as_of"]
    inputs = f"""
        select columns(lambda name: name not like '%label%' and name not in
            ('event_observed', 'duration', 'is_indeterminate', 'outcome_value'))
        from landmark__snapshots where as_of <= '{EARLIER}' and (task != 'monthly' or day(as_of) = 1)
    """
    assert_same(past.query(inputs), warehouse.query(inputs), key)
    labels = f"select * exclude (label_superseded_at) from landmark__label_versions where label_available_at <= '{EARLIER}'"
    assert_same(past.query(labels), warehouse.query(labels), [*key, "label_version"])


def test_the_five_rows_of_the_ledger_s_page(tmp_path):
    rows = [("A", 2, 2, 10), ("B", 5, 10, 20), ("C", 11, 11, 50), ("C", 11, 17, 30), ("D", 23, 23, 5)]
    events = pd.DataFrame(rows, columns=["event_id", "event_time", "available_at", "value"])
    for column in ("event_time", "available_at"):
        events[column] = [pd.Timestamp(2024, 1, day) for day in events[column]]
    features = {
        "spend": {"event": "purchase", "agg": "sum", "days": [14, "all"]},
        "dearest": {"event": "purchase", "agg": "max", "days": [14, "all"]},
    }
    warehouse = Warehouse(tmp_path, features=features, default_features=False, now="2024-01-30")
    warehouse.write("events", events.assign(customer_id="c", event_type="purchase"))
    found = warehouse.build("landmark__features").query(
        "select day(as_of), spend_14d, spend_all, dearest_14d, dearest_all from landmark__features order by as_of"
    )
    assert found.to_numpy().tolist() == [
        [8, 10, 10, 10, 10],
        [15, 80, 80, 50, 50],
        [22, 30, 60, 30, 30],
        [29, 5, 65, 5, 30],
    ]
