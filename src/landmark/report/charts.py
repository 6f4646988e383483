"""The report's charts, as inline SVG. Titles and legends are the page's, so no user's text is drawn."""

import io
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from landmark.report.content import Row, TaskResults

MODELS = {
    "xgboost": ("XGBoost", "#0b6e75"),
    "bg_nbd": ("BG/NBD", "#d9822b"),
    "rfm_logistic": ("RFM logistic", "#8a63b8"),
    "pareto_xgboost": ("Pareto/NBD with trees", "#2f9e6e"),
    "pareto_nbd": ("Pareto/NBD", "#d9822b"),
    "best_input": ("Best single input", "#5b7fb8"),
    "last_period": ("Last period", "#8c6d46"),
    "popularity": ("Popularity", "#d9822b"),
    "similar_customers": ("Similar customers", "#c9577a"),
    "own_counts": ("Own counts", "#8a63b8"),
    "recency": ("Recency", "#c9577a"),
    "base_rate": ("Base rate", "#98a2ab"),
    "constant": ("Constant", "#98a2ab"),
}
_OTHER_COLOUR = "#5b7fb8"
_ROWS, _HISTORY, _OUTCOMES, _GUIDE = "#0b6e75", "#c9d3d9", "#f0b35e", "#98a2ab"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "landmark",
    "text.parse_math": False,
    "text.usetex": False,
    "timezone": "UTC",
    "font.size": 8.5,
    "axes.edgecolor": "#c9d3d9",
    "axes.labelcolor": "#5a6770",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": "#e9edf0",
    "xtick.color": "#c9d3d9",
    "xtick.labelcolor": "#5a6770",
    "ytick.labelcolor": "#5a6770",
    "ytick.major.size": 0,
}


def model_style(model: str) -> tuple[str, str]:
    """A model's name for readers, and its colour."""
    return MODELS.get(model, (model.replace("_", " ").capitalize(), _OTHER_COLOUR))


def draw(task: TaskResults) -> dict[str, Markup]:
    """Each chart that the task has the rows for."""
    backtest = [row for row in task.backtest if row["metric"] == ("roc_auc" if task.is_binary else "rmse")]
    charts: dict[str, tuple[Callable[[Axes, TaskResults, list[Row]], None], list[Row]]] = {
        "timeline": (_timeline, task.splits),
        "gain": (_gain, [row for row in task.lift if row["gain"] is not None]),
        "reliability": (_reliability, task.reliability),
        "backtest": (_backtest, backtest),
    }
    with matplotlib.rc_context(_STYLE):
        return {name: _svg(paint, task, rows) for name, (paint, rows) in charts.items() if rows}


def _svg(paint: Callable[[Axes, TaskResults, list[Row]], None], task: TaskResults, rows: list[Row]) -> Markup:
    figure = Figure(figsize=(3.1, 2.2))
    # Fixed margins: a layout engine would draw every chart twice.
    paint(figure.add_axes((0.2, 0.19, 0.74, 0.78)), task, rows)
    text = io.StringIO()
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    svg = text.getvalue()
    # The page sets the font, and the ids of groups would repeat from chart to chart.
    return Markup(re.sub(r'(?<=<g) id="[^"]*"|font-family: [^;"]*;?', "", svg[svg.index("<svg") :]))


def _timeline(axes: Axes, task: TaskResults, splits: list[Row]) -> None:
    gap, horizon = (
        timedelta(days=task.declared.label.gap_days),
        timedelta(days=task.declared.label.horizon_days),
    )
    names = {"train": "Train", "validation": "Validate", "test": "Test", "refit": "Refit"}
    by_name = {row["split"]: row for row in splits}
    lanes = {label: by_name[name] for name, label in names.items() if name in by_name}

    def bar(lane: int, start: datetime, end: datetime, colour: str) -> None:
        # The outline keeps a single snapshot, which has no length, in sight.
        axes.fill_between(dates.date2num([start, end]), lane - 0.22, lane + 0.22, color=colour, linewidth=1.2)

    for lane, split in enumerate(lanes.values()):
        judged = timedelta(days=split["horizon_days"]) if split["horizon_days"] else horizon
        bar(lane, split["last_as_of"] + gap, split["last_as_of"] + gap + judged, _OUTCOMES)
        bar(lane, split["first_as_of"], split["last_as_of"], _ROWS)
    labels = list(lanes)
    if now := task.scored_as_of:
        lookback = task.declared.lookback_days
        start = now - timedelta(days=lookback) if lookback else min(row["first_as_of"] for row in splits)
        bar(len(labels), start, now, _HISTORY)
        bar(len(labels), now + gap, now + gap + horizon, _OUTCOMES)
        bar(len(labels), now, now, _ROWS)
        labels.append("Score")
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")
    first, last = axes.dataLim.intervalx
    _date_ticks(axes, [first + (last - first) * share for share in (0.05, 0.48, 0.91)])


def _gain(axes: Axes, task: TaskResults, rows: list[Row]) -> None:
    axes.plot([0, 1], [0, 1], color=_GUIDE, linewidth=1.1, linestyle=":")
    for model, points in _by_model(rows, task).items():
        shares = [0, *(point["decile"] / 10 for point in points)]
        axes.plot(shares, [0, *(point["gain"] for point in points)], **_line(model, task))
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Share chosen, best first", ylabel="Outcomes reached")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])


def _reliability(axes: Axes, task: TaskResults, rows: list[Row]) -> None:
    values = [row[key] for row in rows for key in ("predicted", "actual") if row[key] is not None]
    ends = [min(values, default=0), max(values, default=0)]
    axes.plot(ends, ends, color=_GUIDE, linewidth=1.1, linestyle=":")
    for model, points in _by_model(rows, task).items():
        predicted, actual = ([point[key] for point in points] for key in ("predicted", "actual"))
        axes.plot(predicted, actual, marker="o", **_line(model, task))
    axes.set(xlabel="Predicted", ylabel="Observed")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(
            (lambda x, _: f"{100 * x:g}%") if task.is_binary else ticker.EngFormatter(sep="")
        )


def _backtest(axes: Axes, task: TaskResults, rows: list[Row]) -> None:
    for model, points in _by_model(rows, task).items():
        origins = dates.date2num([point["origin_at"] for point in points])
        axes.plot(origins, [point["value"] for point in points], marker="o", **_line(model, task))
        if model == task.predictor and all(point["lower"] is not None for point in points):
            lower, upper = ([point[key] for point in points] for key in ("lower", "upper"))
            axes.vlines(origins, lower, upper, color=model_style(model)[1], alpha=0.25, linewidth=5)
    axes.set(xlabel="Training cut-off", ylabel="ROC-AUC" if task.is_binary else "RMSE")
    axes.margins(x=0.15)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    if not task.is_binary:
        axes.yaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    _date_ticks(axes, sorted({dates.date2num(row["origin_at"]) for row in rows}))


def _date_ticks(axes: Axes, days: list[float]) -> None:
    pattern = "%b %Y" if days[-1] - days[0] > 120 else "%d %b"
    axes.set_xticks(days, [dates.num2date(day).strftime(pattern).lstrip("0") for day in days])


def _by_model(rows: list[Row], task: TaskResults) -> dict[str, list[Row]]:
    """The serving model comes last, and so is drawn on top."""
    models = sorted({row["model"] for row in rows}, key=lambda model: (model == task.predictor, model))
    return {model: [row for row in rows if row["model"] == model] for model in models}


def _line(model: str, task: TaskResults) -> dict[str, Any]:
    is_serving = model == task.predictor
    return {
        "color": model_style(model)[1],
        "linewidth": 2 if is_serving else 1,
        "markersize": 3.5 if is_serving else 2,
    }
