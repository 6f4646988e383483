"""A mistaken declaration gets one message, with its place, its cause and its remedy."""

import pytest
import yaml

from landmark.errors import Refusal
from landmark.plan.settings import Settings

TASKS = {
    "buys": {"label": {"event": "purchase", "horizon_days": 7}},
    "returns": {"label": {"event": "return", "horizon_days": 7}},
}


def refusal(**variables):
    with pytest.raises(Refusal) as raised:
        Settings.declared(variables)
    return str(raised.value).removeprefix("Landmark: ")


def cases(table):
    """Lines of `YAML => the start of the message, after the declaration's place`."""
    pairs = [line.strip().split(" =>") for line in table.strip().splitlines()]
    parameters = [pytest.param(yaml.safe_load(f"{{{text}}}"), words, id=text) for text, words in pairs]
    return pytest.mark.parametrize(("written", "words"), parameters)


@cases("""
    nwo: 1 => the var 'landmark_nwo' is unknown. Valid vars: landmark_accept, landmark_allowance_hours,
    now: 2024-04-01 => landmark_now holds a date without quotes. Put quotes around 2024-04-01.
    tasks: {t: {from: 2024-04-01}} => landmark_tasks holds a date without quotes. Put quotes around 2024-04-01.
    now: 20240401 => landmark_now must be a date in quotes
    now: "01/04/2024" => landmark_now is '01/04/2024'. Give a real date
    default_features: "false" => landmark_default_features must be true or false, without quotes.
    dbt_utils: 1 => landmark_dbt_utils must be true or false
    retrain: "true" => landmark_retrain must be true or false, without quotes.
    session_minutes: "30" => landmark_session_minutes is '30'. Give a number of 0 or more, without quotes.
    max_features: many => landmark_max_features is 'many'. Give a number
    max_categories: true => landmark_max_categories is 'True'. Give a number
    max_spine_rows: -1 => landmark_max_spine_rows is '-1'. Give a number above 0.
    retrain_days: .nan => landmark_retrain_days is 'nan'. Give a number above 0.
    audit_cutoffs: 1.5 => landmark_audit_cutoffs is '1.5'. It is a count: give a whole number.
    max_uplift_customers: 999 => landmark_max_uplift_customers is too few to learn from. Give 1000 or more.
    timezone: Mars => landmark_timezone has the unknown time zone 'Mars'. Give a name such as
    studies: [backtest, oblation] => landmark_studies (entry 2) is 'oblation'. Use one of: backtest, ablation, lookback.
    pin: {purchase_8d: x} => landmark_pin has the unknown key 'purchase_8d'. Valid keys: purchase_7d.
    pin: x => landmark_pin must map tasks to model ids
    tasks: {} => landmark_tasks must map at least one name to a task. Leave it unset for the default task.
    tasks: [a] => landmark_tasks must map at least one name to a task.
    tasks: {t: null} => landmark_tasks.t must be a mapping with keys from: description,
    features: [a] => landmark_features must map names to features, such as
    campaigns: [a] => landmark_campaigns must map names to campaigns, such as
    event_roles: {sale: x} => landmark_event_roles has the unknown key 'sale'. Valid keys: purchase, return,
    event_roles: {purchase: []} => landmark_event_roles.purchase is empty, and the default task predicts
    skip_attributes: {a: b} => landmark_skip_attributes holds '{'a': 'b'}' where one name or value belongs.
    events: [a, {from: b, colums: {}}] => landmark_events (source 2) has the unknown key 'colums'.
    events: [a, {from: b, columns: {x: y}}] => landmark_events (source 2).columns has the unknown key 'x'.
    watermarks: {from: a, backfilled_until: x} => landmark_watermarks has the unknown key 'backfilled_until'.
    max_excluded_share: 5 => landmark_max_excluded_share is a share.
    timzone: UTC => the var 'landmark_timzone' is unknown. Did you mean landmark_timezone?
    expectations: {orders: []} => landmark_expectations has the unknown key 'orders'. Valid keys: events
    expectations: {events: {type: x}} => landmark_expectations.events must be a list. Start each entry with a dash.
    expectations: {events: [{column: value}]} => landmark_expectations.events needs a type, as in
    expectations: {events: [{type: x, severity: y}]} => landmark_expectations.events.severity is 'y'. Use one of: warning, error.
    expectations: {events: [{type: x, task: purchase_7d}]} => landmark_expectations.events is shared by all tasks.
    expectations: {scores: [{type: x, task: y}]} => A task in landmark_expectations.scores is 'y'. Use one of: purchase_7d.
    features: {1st: {attribute: a}} => landmark_features.1st becomes a column. Name it with letters
    features: {score: {attribute: a}} => landmark_features.score makes the column 'score', which is taken. Rename it.
    features: {a: {attribute: a}, A: {attribute: b}} => landmark_features.A makes the column 'a', which is taken.
""")
def test_a_var(written, words):
    assert refusal(**written).startswith(words.lstrip())


@cases("""
    from: null => needs `from`: the name of a model, seed or source table, or the path of a file.
    from: "" =>.from is empty. Give the name
    colums: {} => has the unknown key 'colums'. Valid keys: from, connection, source, package, columns,
    fields: [a] => has the unknown key 'fields'.
    columns: {amount: value} =>.columns has the unknown key 'amount'. Valid keys: event_id, customer_id,
    columns: {value: 3} =>.columns.value needs a column name in quotes, {sql: "..."} or null.
    timezone: Europe/Lundon =>.timezone has the unknown time zone 'Europe/Lundon'.
    where: true =>.where must be text. Put it in quotes.
    event_type: [a, b] =>.event_type must be one name, or a mapping from names to SQL conditions.
    time_format: iso =>.time_format is 'iso'. Use one of: day_first, month_first,
    decimal_separator: ";" =>.decimal_separator is ';'. Use one of:
    csv: {sep: ";"} =>.csv has the unknown key 'sep'. Valid keys: delim, quote, escape, skip, encoding, names.
    backfilled_until: soon =>.backfilled_until is 'soon'. Give a real date
""")
def test_a_source(written, words):
    assert refusal(events={"from": "orders.csv"} | written).startswith(f"landmark_events{words}")


@cases("""
    label: null => needs `label`: the outcome and its window, such as
    test_from: "2024-02-30" =>.test_from is '2024-02-30'. Give a real date
    every: fortnight =>.every is 'fortnight'. Use one of: N hours, day, week, month, event, episode.
    every: N hours =>.every is 'N hours'. Give a period, such as `6 hours`
    score_every: event =>.score_every is 'event'. Give a period
    every: event, score_every: day => decides once for each event. Remove score_every.
    every: event =>: `every: event` and `population: {event: <type>}` go together, with no episode.
    population: {event: purchase} =>: `every: event` and `population: {event: <type>}` go together
    every: episode => is about episodes. Name their type in `population: {episode: <type>}`.
    label: {episode_ends: true, horizon_days: 7} => is about episodes.
    population: {lacks_within_days: 3} =>.population has lacks_within_days. Name the event type in `lacks`.
    population: {within_days: 0} =>.population.within_days is '0'. Give a number above 0.
    targeting: {episode: loan} =>.targeting has the unknown key 'episode'.
    targeting: {attributes: {plan: []}} =>.targeting.attributes.plan needs a value or a list of values.
    predict: profit =>.predict is 'profit'. Use one of: days_until, value, survival.
    predict: value, label: {event: a, agg: sum, horizon_days: 7} => has a numeric label, which is all that it predicts.
    families: [weather] =>.families is 'weather'. Use one of: purchases, usage,
    recall: 80 =>.recall is a share. Give a number up to 1, such as 0.8.
    train_on: some =>.train_on is 'some'. Use one of: all, holdout.
""")
def test_a_task(written, words):
    assert refusal(tasks={"t": TASKS["buys"] | written}).startswith(f"landmark_tasks.t{words}")


@cases("""
    horizon: 7 => has the unknown key 'horizon'. Valid keys: event, where,
    horizon_days: "7" =>.horizon_days is '7'. Give a number above 0, without quotes.
    horizon_days: null => needs exactly one of horizon_hours, horizon_days, horizon_months.
    horizon_hours: 6 => needs exactly one of
    horizon_days: null, horizon_months: 1.5 =>.horizon_months must be a whole number. Use horizon_days
    event: null => needs one outcome: `event: <type>`, `absent: <type>` or `episode_ends: true`.
    absent: view => needs one outcome
    episode_ends: true => needs one outcome
    absent: true, agg: sum =>.agg measures events. Use it with `event`
    agg: median =>.agg is 'median'. Use one of: sum, mean, count, orders.
    gap_days: -1 =>.gap_days is '-1'. Give a number of 0 or more.
    follow_up_days: 3 =>.follow_up_days is shorter than the horizon.
    match: line =>.match is 'line', which only a task with `every: event` has.
    where: books =>.where must map columns to values
    where: {a-b: 1} =>.where names the column 'a-b'. Map it to a name of letters
    where: {event_time: 1} =>.where names 'event_time', which Landmark keeps for its time rules.
    where: {value: {min: 500, max: 5}} =>.where.value has a min above its max
    where: {category: null} =>.where.category needs a value or a list of values.
    where: {value: {}} =>.where.value needs a number for min or max.
    where: {value: {min: ten}} =>.where.value.min is 'ten'. Give a number.
    indeterminate: {where: {value: {over: 3}}} =>.indeterminate.where.value has the unknown key 'over'. Valid keys: min, max.
""")
def test_a_label(written, words):
    task = {"label": TASKS["buys"]["label"] | written}
    assert refusal(tasks={"t": task}).startswith(f"landmark_tasks.t.label{words}")


@cases("""
    agg: count => needs `event`: the event types to aggregate.
    event: [], agg: count => needs `event: <type>` or `attribute: <name>`.
    event: a => needs `agg`: what to compute
    event: a, agg: median =>.agg is 'median'. Use one of: count, sum, mean,
    event: a, agg: recency, days: 7 =>: recency looks at all of history. Remove days.
    event: a, agg: sum, days: [7, ever] =>.days is 'ever'. Give a number of days above 0, or `all`.
    event: a, agg: sum, days: [] =>.days is '[]'. Give a number of days
    event: a, agg: sum, days: [7, 7] => makes the column 'f_7d', which is taken.
    event: a, agg: sum, column: known_from =>.column names 'known_from', which Landmark keeps
    attribute: a, agg: sum => has the unknown key 'agg'. Valid keys: attribute, type, family, description.
    attribute: a, type: flag =>.type is 'flag'. Use one of: text, number, date.
""")
def test_a_feature(written, words):
    assert refusal(features={"f": written}).startswith(f"landmark_features.f{words}")


@cases("""
    topp: 5 => has the unknown key 'topp'. Valid keys: task, goal
    task: bys =>.task is 'bys'. Use one of: buys, returns.
    task: null => needs `task`: the task whose scores are used.
    task: returns => needs `goal: raise` or `goal: lower`: what a contact should do to the label of returns.
    holdout: 10 =>.holdout is a share. Give a number below 1, such as 0.1.
    holdout: 0, rank_by: uplift => ranks by uplift, which is learned from a holdout.
    min_score: 30 =>.min_score is '30'. Give a number, from 0 to 1 for a probability.
    min_score: 0.5, max_score: 0.5 => leaves no score between min_score and max_score.
    top: 2.5 =>.top is '2.5'. It is a count: give a whole number.
    budget: 100 =>: budget and cost_per_contact go together. Give both or neither.
    frequency_cap: {days: 7} =>.frequency_cap needs both contacts and days
    consent: null =>.consent is empty. Fill it in, or remove the key.
    suppress: {attributes: null} =>.suppress.attributes is empty.
    consent: email =>.consent must map attributes to values
    suppress: {within_days: 7} =>.suppress has within_days. Name the event types in `events`.
""")
def test_a_campaign(written, words):
    message = refusal(tasks=TASKS, campaigns={"offer": {"task": "buys"} | written})
    assert message.startswith(f"landmark_campaigns.offer{words}")
