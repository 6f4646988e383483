"""Trains one task: choose on validation, judge once on the test period, refit on all that has matured."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from landmark.learning import audit, evaluation, lists
from landmark.learning.buying import Buying, fit_buying
from landmark.learning.data import KEY, History, TaskData
from landmark.learning.directions import direction
from landmark.learning.evaluation import Estimates, Row, Trial
from landmark.learning.giveaways import without_giveaways
from landmark.learning.heads import choose_heads, fit_heads, head_metrics, with_heads
from landmark.learning.model import Model
from landmark.learning.procedure import Procedure
from landmark.learning.reference import describe
from landmark.learning.scorer import Scorer
from landmark.learning.selection import select_inputs, without_date_markers
from landmark.learning.short_history import Forecast, forecast, is_too_short
from landmark.learning.splits import NeedsDataError
from landmark.learning.spread import Spread
from landmark.learning.studies import STUDIES
from landmark.learning.tables import SCHEMAS
from landmark.learning.tiers import threshold_for_recall
from landmark.learning.verdict import forecast_verdict, verdict

_ALIVE_CUSTOMERS = 3_000
_FEWEST_LABELLED = 200


@dataclass(frozen=True)
class Training:
    """`status` is 'trained', or 'needs_data' with no model. `tables` has one table for each of `SCHEMAS`.

    `giveaways` are the inputs that it did without, each with the evidence that it gives the outcome away.
    """

    status: str
    message: str
    tables: dict[str, pa.Table]
    model: Model | None = None
    procedure: Procedure | None = None
    giveaways: dict[str, str] = field(default_factory=dict)


def train(data: TaskData, studies: Iterable[str] = ()) -> Training:
    """`studies` names any of `STUDIES`."""
    history, giveaways = without_giveaways(data)
    return replace(_train(history, studies, giveaways.note), giveaways=giveaways.caught)


def _train(history: History, studies: Iterable[str], note_on_inputs: str) -> Training:
    catalog = select_inputs(history.catalog, history.task.families, history.task.lookback_days)
    made = None
    if is_too_short(history, history.now):
        made = forecast(history, without_date_markers(history, catalog, history.keys))
    # Those who buy once a year, say, are not as the forecast assumes. Labels then serve better, if enough have one.
    if made and (made.has_passed or history.labelled(history.now)["customer"].nunique() < _FEWEST_LABELLED):
        return _from_forecast(history, catalog, made)
    try:
        procedure = Procedure.decide(history, history.now)
    except NeedsDataError as shortfall:
        return (
            _from_forecast(history, catalog, made)
            if made
            else Training("needs_data", str(shortfall), _tables({}))
        )
    return _from_labels(procedure, studies, note_on_inputs)


def _from_labels(procedure: Procedure, studies: Iterable[str], note_on_inputs: str) -> Training:
    history, split = procedure.history, procedure.split
    head_choices = choose_heads(history, procedure.catalog, split)
    trials = [Trial.run("validation", history, split.validation, procedure.validated)]
    test_rows = history.mature(history.now).loc[lambda rows: rows["as_of"] >= split.cutoff]
    if len(test_rows):
        frozen = procedure.fit(split.development)
        trials.append(Trial.run("test", history, test_rows, frozen))

    everything = history.labelled(history.now)
    model = _model(
        history, procedure.catalog, procedure.served(procedure.fit(everything)), everything, trials
    )
    model = with_heads(
        model,
        history,
        fit_heads(history, procedure.catalog, head_choices, history.now),
        head_choices,
        history.now,
    )
    model = replace(model, test_from=split.test_from)
    estimates, tables = _results(procedure.catalog, model, trials)
    if len(test_rows):
        heads = fit_heads(history, procedure.catalog, head_choices, split.cutoff)
        then = with_heads(
            replace(model, scorer=procedure.served(frozen)), history, heads, head_choices, split.cutoff
        )
        tables["test_scores"] = _test_scores(history, trials[-1], then)
        tables["metrics"] += head_metrics(history, test_rows["as_of"].min(), then, heads, head_choices)
    tables["splits"], tables["findings"] = _audit(procedure, test_rows, everything, note_on_inputs)
    tables["studies"] = [row for study in studies for row in STUDIES[study](procedure)]
    return Training("trained", verdict(procedure, estimates, head_choices), _tables(tables), model, procedure)


def _from_forecast(history: History, catalog: pd.DataFrame, made: Forecast) -> Training:
    trials, latest = (
        [look.trial for look in made.looks],
        history.keys[history.keys["as_of"] == history.moments(history.now)[-1]],
    )
    model = _model(history, catalog, made.scorer, latest, trials)
    estimates, tables = _results(catalog, model, trials)
    if "test" in estimates:
        model = replace(model, test_from=made.looks[-1].start)
        tables["test_scores"] = _test_scores(history, trials[-1], model)
    tables["splits"] = [
        evaluation.split_row(history, look.trial.name, look.trial.rows, look.end)
        | {"horizon_days": look.days}
        for look in made.looks
    ]
    tables["findings"] = [
        asdict(
            audit.Finding(
                name, True, "No label was learned from. Each forecast read only the snapshots up to its own."
            )
        )
        for name in ("temporal_split", "mature_labels")
    ]
    return Training("trained", forecast_verdict(history, made, estimates), _tables(tables), model)


def _model(
    history: History, catalog: pd.DataFrame, scorer: Scorer, learned: pd.DataFrame, trials: list[Trial]
) -> Model:
    """With no heads yet. The interval comes from the last block that was held out."""
    task, spread, threshold = history.task, None, None
    held = [
        trial.labelled
        for trial in trials
        if scorer.name in trial.scores and trial.rows["label"].notna().any()
    ]
    if held and history.is_binary:
        threshold = threshold_for_recall(held[0].scores[scorer.name], task.recall)
    elif held:
        spread = Spread.fit(held[-1].scores[scorer.name], held[-1].rows["label"].to_numpy())
    buying = scorer.predictor if isinstance(scorer.predictor, Buying) else None
    if task.is_about_buying and not buying:
        buying = fit_buying(history, catalog, history.now, _ALIVE_CUSTOMERS)
    return Model(
        scorer=scorer,
        heads={},
        threshold=threshold,
        is_absent=task.label.is_absent,
        cutoff_at=history.now,
        last_as_of=learned["as_of"].max(),
        test_from=None,
        treated_share=float(np.average(learned["is_treated"], weights=learned["weight"])),
        reference=describe(history, scorer, learned),
        spread=spread,
        buying=buying and replace(buying, trees=None),
    )


def _results(
    catalog: pd.DataFrame, model: Model, trials: list[Trial]
) -> tuple[dict[str, Estimates], dict[str, Any]]:
    """The estimates by split, and the tables that every trial adds to."""
    estimates = {trial.name: trial.estimates() for trial in trials}
    tables: dict[str, Any] = {"metrics": [], "tiers": [], "periods": []}
    for trial in trials:
        served = model.predictor if model.predictor in trial.scores else next(iter(trial.scores))
        tables["metrics"] += evaluation.metric_rows(
            trial.name, evaluation.with_leads(estimates[trial.name], served), served
        )
        tables["periods"] += evaluation.period_rows(trial.labelled, served)
        if trial.recall:
            tables["tiers"] += evaluation.tier_rows(trial, trial.tiers(served))
        if trial.name == "test":
            tables["lift"] = tables["reliability"] = list(evaluation.decile_rows(trial.labelled))
    tables["importance"] = [
        entry
        | {
            "importance": used["importance"],
            "direction": direction(used["bands"]),
            "bands": json.dumps(used["bands"]),
        }
        for entry in catalog.to_dict("records")
        if (used := model.reference["inputs"].get(entry["feature"]))
    ]
    return estimates, tables


def _test_scores(history: History, test: Trial, frozen: Model) -> pd.DataFrame:
    """Of a task with `per`, only the top of each list, since the registry keeps these for good."""
    score = test.scores[frozen.predictor]
    keys = history.keys.loc[test.rows["row"], KEY].set_index(test.rows.index)
    scores = keys.join(test.rows[["label", "is_indeterminate", "weight"]]).assign(
        score=score,
        tier=test.tiers(frozen.predictor) if test.recall else None,
        **frozen.head_predictions(history.inputs(test.rows, frozen.inputs), score),
    )
    return scores[lists.places(test.rows, score) <= lists.LENGTH] if history.task.label.per else scores


def _audit(
    procedure: Procedure, test: pd.DataFrame, everything: pd.DataFrame, note_on_inputs: str
) -> tuple[list[Row], list[Row]]:
    """The blocks that were used, and the findings on them."""
    history, split = procedure.history, procedure.split
    blocks = [
        ("train", split.train, split.train_cutoff),
        ("validation", split.validation, split.cutoff),
        ("test", test, history.now),
        ("refit", everything, history.now),
    ]
    uses = [
        audit.Use("validation", split.train, split.train_cutoff, split.validation),
        audit.Use("the test", split.development, split.cutoff, test),
        audit.Use("service", everything, history.now, everything.iloc[:0]),
    ]
    findings = [
        audit.Finding("suspicious_input", True, note_on_inputs),
        audit.check_split(uses),
        audit.check_maturity(history, uses),
    ]
    timeline = [evaluation.split_row(history, *block) for block in blocks if len(block[1])]
    return timeline, [asdict(finding) for finding in findings]


def _tables(tables: dict[str, list[Row] | pd.DataFrame]) -> dict[str, pa.Table]:
    frames = {
        name: pd.DataFrame(tables.get(name, []), columns=schema.names) for name, schema in SCHEMAS.items()
    }
    return {
        name: pa.table([_column(frames[name][each.name], each.type) for each in schema], schema=schema)
        for name, schema in SCHEMAS.items()
    }


def _column(values: pd.Series, kind: pa.DataType) -> pa.Array:
    return (
        pa.nulls(len(values), kind) if values.isna().all() else pa.array(values, from_pandas=True).cast(kind)
    )
