"""Several currencies, and purchases under another name."""

import re

import pytest
import yaml
from inputs.reading import orders, read, source

SIGNED = """customer_id,event_time,Net Amount
A,2024-03-01 10:00,"¥4,965"
B,2024-03-02 10:00,£51.54
C,2024-03-03 10:00,$32.78
D,2024-03-04 10:00,$1.00
"""
ORDERED = {"t": {"label": {"event": "Placed Order", "horizon_days": 7}}}


def test_signs_of_several_currencies_stop_and_each_remedy_works(tmp_path):
    events = source(tmp_path, SIGNED, event_type="purchase", columns={"value": "Net Amount"})
    (problem,) = read(events=events).verdict.problems
    assert "$ (2 rows), £ (1 rows), ¥ (1 rows)" in problem

    def pasted(pattern):
        return yaml.safe_load(re.search(pattern, problem)[0].replace("<rate>", "2"))

    converted = read(events=events | {"columns": pasted(r"value: \{.*?\}")} | pasted(r"numbers: \[.*?\]"))
    assert (converted.alarms, converted.rows("cast(sum(value) as double)")) == ([], [(10100.64,)])
    kept = read(events=events | pasted('where: ".*?"'))
    assert (kept.alarms, kept.rows("customer_id")) == ([], [("C",), ("D",)])


def test_a_currency_column_counts_after_the_filter_and_across_sources(tmp_path):
    rows = orders().assign(Currency=["usd", "EUR", "USD", None] * 40, country=["US", "DE", "US", "US"] * 40)
    assert "USD (80 rows), EUR (40 rows)" in read(events=source(tmp_path, rows)).verdict.problems[0]
    assert read(events=source(tmp_path, rows, one_currency=True)).alarms == []
    in_dollars = rows.rename(columns={"value": "amount_usd"})
    assert read(events=source(tmp_path, in_dollars, columns={"value": "amount_usd"})).alarms == []

    american = source(tmp_path, rows, where="country = 'US'")
    for sign, count in [("$", 0), ("£", 1)]:
        text = "customer_id,event_type,event_time,value\n" + f"A,purchase,2024-03-01,{sign}5\n"
        assert len(read(events=[american, source(tmp_path, text)]).alarms) == count


def test_a_stray_currency_only_warns(tmp_path):
    shown = read(events=source(tmp_path, orders().assign(currency=["JPY"] + ["EUR"] * 159)))
    assert (shown.verdict.problems, len(shown.verdict.warnings)) == ([], 1)


@pytest.mark.parametrize("name", ["Placed Order", "Bestellung"])
def test_refunds_never_become_outcomes(tmp_path, name):
    rows = orders().assign(event_type=name, value=[-5.0] * 16 + [20.0] * 144)
    vars = {"events": source(tmp_path, rows), "tasks": {"t": {"label": {"event": name, "horizon_days": 7}}}}
    (problem,) = read(**vars).verdict.problems
    assert f'landmark_event_roles: {{purchase: ["{name.lower()}"]}}' in problem
    shown = read(**vars, event_roles={"purchase": name})
    assert (shown.alarms, shown.left_out) == ([], {"negative purchase": 16})


def test_a_purchase_without_refunds_only_warns_and_other_outcomes_are_quiet(tmp_path):
    events = source(tmp_path, orders().assign(event_type="Placed Order"))
    assert [each.kind for each in read(events=events, tasks=ORDERED).verdict.warnings] == ["purchase_role"]
    assert read(events=events, tasks=ORDERED, event_roles={"purchase": []}).alarms == []
    withdrawals = source(tmp_path, orders().assign(event_type="withdrawal", value=-5.0))
    assert (
        read(events=withdrawals, tasks={"t": {"label": {"event": "withdrawal", "horizon_days": 7}}}).alarms
        == []
    )
