"""The plain sentence on whether to use a task's scores."""

from dataclasses import dataclass

from landmark.learning.names import RULES, measure_of, model_name
from landmark.plan.wording import counted
from landmark.report.content import Row, TaskResults
from landmark.report.formats import listed
from landmark.report.trust import contrast

# Beyond this mean gap between predicted and observed rates, a score is a rank and not a probability.
MAX_CALIBRATION_ERROR = 0.05
# The same for a number, whose total may be off by this share.
MAX_BIAS = 0.15
# What a rule must gain, beyond noise, for its lead to matter: in AUC or MAP, and as a share of the error.
_AUC_LEAD, _ERROR_LEAD = 0.002, 0.01
# Under this AUC a ranking that is real is still too weak to lean on.
_WEAK_AUC = 0.6


@dataclass(frozen=True)
class Advice:
    """`level` is use, care, stop or wait."""

    level: str
    reason: str

    def __str__(self) -> str:
        return f"{self.heading}. {self.reason}"

    @property
    def heading(self) -> str:
        return {"use": "Use", "care": "Use with care", "stop": "Do not use", "wait": "No scores yet"}[
            self.level
        ]


def advise(task: TaskResults, alerts: list[Row]) -> Advice:
    """The gravest finding speaks."""
    if any(alert["severity"] == "error" for alert in alerts):
        return Advice("stop", "An error stopped this build, so these scores were not published.")
    if task.predictor is None:
        return Advice("wait" if task.status == "needs_data" else "stop", task.message)

    metric, chance, rival = ("roc_auc", 0.5, "chance") if task.is_binary else ("r2", 0.0, "a constant")
    skill = task.tested(metric)
    validated = (row for row in task.validated if row["metric"] == metric and row["value"] is not None)
    if (seen := skill or next(validated, None)) and (
        seen["value"] if seen["lower"] is None else seen["lower"]
    ) <= chance:
        where = "On the test period" if skill else "There is no test yet, and in validation"
        return Advice("stop", f"{where} these scores did not clearly beat {rival}.")
    if any(row["is_ranking_off"] and row["roc_auc"] <= 0.5 for row in task.outcomes):
        return Advice(
            "stop", "The last published scores ranked the outcomes that followed no better than chance."
        )
    if task.status == "quarantined":
        return Advice("care", "The newest model failed its audit, so an older one made these scores.")
    if any(alert["kind"] == "hindsight" and _may_affect(alert, task) for alert in alerts):
        return Advice(
            "care",
            "An input was caught knowing the future, and left out. "
            "Check the other columns of its table, since a weaker leak can go unseen.",
        )
    if skill is None:
        return Advice("care", "The test period has no outcomes yet, so nothing vouches for these scores.")
    for rule in RULES:
        if _is_behind(task, rule):
            return Advice(
                "care", f"A simple rule did better than these scores in the test: {model_name(rule)}."
            )
    if task.is_binary and skill["value"] < _WEAK_AUC:
        return Advice("care", f"These scores rank only a little better than chance. {contrast(task)}")
    lead = task.tested("map_at_10_lead", "popularity")
    if task.predictor == "popularity" or (lead and (lead["lower"] or 0) <= 0):
        return Advice("care", "In the test these lists were not clearly better than what is most popular.")
    bias = task.tested("bias")
    if bias and abs(bias["value"]) > MAX_BIAS and (bias["lower"] or 0) * (bias["upper"] or 0) > 0:
        off = f"{abs(bias['value']):.0%} too {'high' if bias['value'] > 0 else 'low'}"
        return Advice("care", f"Rank by these scores, but their total was {off} in the test.")
    # A forecast from customers' pasts has no refit on labels.
    spans = {row["split"]: row["horizon_days"] for row in task.splits}
    if spans.get("test") and "refit" not in spans:
        is_longer = task.declared.label_days > spans["test"] + 7
        return Advice(
            "care",
            f"This is a forecast from each customer's past, tested over {spans['test']:.0f} days"
            f"{', and the rest is extrapolation' if is_longer else ''}. It knows neither seasons nor gaps in the feed.",
        )
    if kinds := [alert["kind"].replace("_", " ") for alert in alerts if _may_affect(alert, task)]:
        named = listed(list(dict.fromkeys(kinds)))
        return Advice(
            "care",
            f"The scores passed their test, but {counted(len(kinds), 'open alert')} may affect them: {named}.",
        )
    if task.needs_new_holdout:
        return Advice(
            "care",
            "The task or its inputs were redefined after its test period was seen, so its figures may flatter it.",
        )
    error = task.tested("ece")
    if error and (error["lower"] or error["value"]) > MAX_CALIBRATION_ERROR:
        gap = f"{100 * error['value']:.0f} points"
        return Advice(
            "care", f"Rank by these scores, but as probabilities they were off by {gap} in the test."
        )
    return Advice("use", contrast(task))


def _is_behind(task: TaskResults, rule: str) -> bool:
    """Of a number, a lower mean error counts only if the squared error is not clearly worse, since zeros would give one."""

    def lead(metric: str, end: str) -> float:
        return (task.tested(f"{metric}_lead", rule) or {}).get(end) or 0.0

    if task.is_binary:
        return lead(measure_of(task.declared).metric, "upper") < -_AUC_LEAD
    mae, rmse = (_ERROR_LEAD * (task.tested(metric) or {}).get("value", 0) for metric in ("mae", "rmse"))
    return lead("rmse", "upper") < -rmse or (lead("mae", "upper") < -mae and lead("rmse", "lower") <= 0)


def _may_affect(alert: Row, task: TaskResults) -> bool:
    if alert["kind"] in ("feature_drift", "empty_feature"):
        changed = {row["feature"] for row in task.drift if row["status"] in ("drifted", "emptied")}
        return not changed.isdisjoint(task.inputs)
    return alert["task"] in (task.name, None) and not alert["kind"].startswith("unknown_campaign_")
