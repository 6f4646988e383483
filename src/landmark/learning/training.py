"""Trains one task: choose on validation, judge once on the test period, refit on all that has matured."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from landmark.learning import audit, evaluation
from landmark.learning.candidates import Choices, refit
from landmark.learning.data import KEY, History, TaskData
from landmark.learning.evaluation import Row, Trial
from landmark.learning.giveaways import find_giveaways
from landmark.learning.heads import choose_heads, head_sample
from landmark.learning.metrics import Resampler
from landmark.learning.model import Model
from landmark.learning.procedure import Procedure
from landmark.learning.reference import describe
from landmark.learning.scorer import Scorer
from landmark.learning.splits import NeedsDataError
from landmark.learning.studies import STUDIES
from landmark.learning.tables import SCHEMAS
from landmark.learning.tiers import threshold_for_recall
from landmark.learning.verdict import verdict

Heads = dict[str, dict[str, Scorer]]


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
    history = History(data)
    giveaways = find_giveaways(history)
    if giveaways.caught:
        history = History(without_inputs(data, giveaways.caught))
    return replace(_train(history, studies, giveaways.note), giveaways=giveaways.caught)


def without_inputs(data: TaskData, names: Iterable[str]) -> TaskData:
    """Only the catalog's columns reach a model, so these can reach none."""
    return replace(data, catalog=data.catalog[~data.catalog["feature"].isin(list(names))])


def _train(history: History, studies: Iterable[str], note_on_inputs: str) -> Training:
    try:
        procedure = Procedure.decide(history, history.now)
    except NeedsDataError as shortfall:
        return Training("needs_data", str(shortfall), _tables({}))
    split, served = procedure.split, procedure.choices.served
    head_choices = choose_heads(history, procedure.catalog, split)
    validation = Trial.run("validation", history, split.validation, procedure.validated)
    thresholds = {
        name: threshold_for_recall(validation.rows, score, history.task.recall)
        for name, score in validation.scores.items()
        if history.is_binary
    }

    everything = history.labelled(history.now)
    final = procedure.served(procedure.fit(everything))
    model = Model(
        scorer=final,
        heads=_served(_fit_heads(procedure, head_choices, history.now), head_choices),
        threshold=thresholds.get(served),
        is_absent=history.task.label.is_absent,
        cutoff_at=history.now,
        last_as_of=everything["as_of"].max(),
        test_from=split.test_from,
        treated_share=float(np.average(everything["is_treated"], weights=everything["weight"])),
        reference=describe(history, final, everything),
    )

    trials = [validation]
    tables: dict[str, Any] = {"metrics": [], "tiers": [], "periods": []}
    test_rows = history.mature(history.now).loc[lambda rows: rows["as_of"] >= split.cutoff]
    if len(test_rows):
        trials.append(Trial.run("test", history, test_rows, procedure.fit(split.development)))
        heads = _fit_heads(procedure, head_choices, split.cutoff)
        tables["test_scores"] = _test_scores(
            history, trials[-1], replace(model, heads=_served(heads, head_choices))
        )
        tables["metrics"] += _head_metrics(history, trials[-1], heads, head_choices)
        tables["lift"] = tables["reliability"] = list(evaluation.decile_rows(trials[-1].labelled))
    estimates = {trial.name: trial.estimates(thresholds) for trial in trials}
    for trial in trials:
        tables["metrics"] += evaluation.metric_rows(trial.name, estimates[trial.name], served)
        tables["periods"] += evaluation.period_rows(trial.labelled, served)
        if (tiers := _tiers(history, trial, model)) is not None:
            tables["tiers"] += evaluation.tier_rows(trial, tiers)
    tables["importance"] = [
        entry | {"importance": model.reference["inputs"][entry["feature"]]["importance"]}
        for entry in procedure.catalog.to_dict("records")
        if entry["feature"] in model.reference["inputs"]
    ]
    tables["splits"], tables["findings"] = _audit(procedure, test_rows, everything, note_on_inputs)
    tables["studies"] = [row for study in studies for row in STUDIES[study](procedure)]
    return Training("trained", verdict(procedure, estimates, head_choices), _tables(tables), model, procedure)


def _fit_heads(procedure: Procedure, choices: dict[str, Choices], cutoff: pd.Timestamp) -> Heads:
    history = procedure.history
    return {
        head: refit(history, procedure.catalog, head_sample(history, head, cutoff), each)
        for head, each in choices.items()
    }


def _served(heads: Heads, choices: dict[str, Choices]) -> dict[str, Scorer]:
    return {head: scorers.get(choices[head].served, scorers["constant"]) for head, scorers in heads.items()}


def _tiers(history: History, trial: Trial, model: Model) -> np.ndarray | None:
    if model.threshold is None:
        return None
    return trial.tiers(model.predictor, model.threshold, history.task.decided == "grid")


def _test_scores(history: History, test: Trial, frozen: Model) -> pd.DataFrame:
    score = test.scores[frozen.predictor]
    keys = history.keys.loc[test.rows["row"], KEY].set_index(test.rows.index)
    return keys.join(test.rows[["label", "is_indeterminate", "weight"]]).assign(
        score=score,
        tier=_tiers(history, test, frozen),
        **frozen.head_predictions(history.inputs(test.rows, frozen.inputs), score),
    )


def _head_metrics(history: History, test: Trial, heads: Heads, choices: dict[str, Choices]) -> Iterator[Row]:
    """Each head beside its constant. Days and value are judged on the rows that had an outcome."""
    for head, scorers in heads.items():
        rows = head_sample(history, head, history.now)
        rows = rows[rows["as_of"] >= test.rows["as_of"].min()]
        if rows.empty:
            continue
        resampler, estimates = Resampler(rows), {}
        for name, scorer in scorers.items():
            score = scorer.replay(history, rows)
            if head == "survival":
                estimates[name] = {"concordance": resampler.concordance(score)}
            else:
                errors = resampler.number_metrics(score)
                estimates[name] = {f"{head}_{metric}": errors[metric] for metric in ("mae", "rmse")}
        yield from evaluation.metric_rows("test", estimates, choices[head].served)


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
