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

from landmark.learning.names import measure_of
from landmark.report.content import Row, TaskResults
from landmark.report.trust import best_rule

_SERVED, _RULE = "#0b6e75", "#d9822b"
_HISTORY, _OUTCOMES, _GUIDE = "#c9d3d9", "#f0b35e", "#47545c"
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


def draw(task: TaskResults) -> dict[str, Markup]:
    """Each chart that the task has the rows for. Only the serving model and the best simple rule are drawn."""
    metric = measure_of(task.declared).metric if task.is_binary else "rmse"
    both = (best_rule(task), task.predictor)
    charts: dict[str, tuple[Callable[[Axes, TaskResults, list[Row]], None], list[Row]]] = {
        "timeline": (_timeline, task.splits),
        "gain": (_gain, [row for row in task.lift if row["gain"] is not None and row["model"] in both]),
        "reliability": (_reliability, [row for row in task.reliability if row["model"] == task.predictor]),
        "backtest": (
            _backtest,
            [row for row in task.backtest if row["metric"] == metric and row["model"] in both],
        ),
    }
    return {name: _svg(paint, task, rows) for name, (paint, rows) in charts.items() if rows}


def draw_qini(points: list[Row]) -> Markup:
    return _svg(_qini, points)


@matplotlib.rc_context(_STYLE)
def _svg(paint: Callable[..., None], *subject: Any) -> Markup:
    figure = Figure(figsize=(3.4, 2.3))
    # Fixed margins: a layout engine would draw every chart twice.
    paint(figure.add_axes((0.19, 0.23, 0.73, 0.74)), *subject)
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
        bar(lane, split["first_as_of"], split["last_as_of"], _SERVED)
    labels = list(lanes)
    if now := task.scored_as_of:
        lookback = task.declared.lookback_days
        start = now - timedelta(days=lookback) if lookback else min(row["first_as_of"] for row in splits)
        bar(len(labels), start, now, _HISTORY)
        bar(len(labels), now + gap, now + gap + horizon, _OUTCOMES)
        bar(len(labels), now, now, _SERVED)
        labels.append("Score")
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")
    first, last = axes.dataLim.intervalx
    _date_ticks(axes, [first + (last - first) * share for share in (0.05, 0.48, 0.91)])


def _gain(axes: Axes, task: TaskResults, rows: list[Row]) -> None:
    _guide(axes, [0, 1], [0, 1])
    for model, points in _by_model(rows, task).items():
        shares = [0, *(point["decile"] / 10 for point in points)]
        axes.plot(shares, [0, *(point["gain"] for point in points)], **_line(model, task))
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Share chosen, best first", ylabel="Outcomes reached")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])


def _reliability(axes: Axes, task: TaskResults, rows: list[Row]) -> None:
    values = [row[key] for row in rows for key in ("predicted", "actual") if row[key] is not None]
    ends = [min(values, default=0), max(values, default=0)]
    _guide(axes, ends, ends)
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
            axes.vlines(origins, lower, upper, color=_SERVED, alpha=0.25, linewidth=5)
    axes.set(ylabel=measure_of(task.declared).name if task.is_binary else "RMSE")
    axes.margins(x=0.15)
    axes.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    if not task.is_binary:
        axes.yaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    _date_ticks(axes, sorted({dates.date2num(row["origin_at"]) for row in rows}))


def _qini(axes: Axes, points: list[Row]) -> None:
    shares = [point["targeted_share"] for point in points]
    axes.plot(shares, [point["uplift_gain"] for point in points], color=_SERVED, linewidth=2)
    _guide(axes, shares, [point["random_gain"] for point in points])
    axes.set(xlim=(0, 1), xlabel="Share contacted", ylabel="Outcomes gained")
    axes.xaxis.set_ticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(ticker.EngFormatter(sep=""))


def _guide(axes: Axes, across: list[float], up: list[float]) -> None:
    """On top, since a rule that knows nothing runs along it."""
    axes.plot(across, up, color=_GUIDE, linewidth=1.1, linestyle=":", zorder=3)


def _date_ticks(axes: Axes, days: list[float]) -> None:
    axes.set_xticks(days, [dates.num2date(day).strftime("%d %b\n%Y").lstrip("0") for day in days])


def _by_model(rows: list[Row], task: TaskResults) -> dict[str, list[Row]]:
    """The serving model comes last, and so is drawn over the rule."""
    models = sorted({row["model"] for row in rows}, key=lambda model: model == task.predictor)
    return {model: [row for row in rows if row["model"] == model] for model in models}


def _line(model: str, task: TaskResults) -> dict[str, Any]:
    if model == task.predictor:
        return {"color": _SERVED, "linewidth": 2, "markersize": 3.5}
    return {"color": _RULE, "linewidth": 1.2, "markersize": 2}
