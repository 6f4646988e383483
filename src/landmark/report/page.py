"""Renders the report and puts it in LANDMARK_HOME."""

from contextlib import suppress
from typing import Any

import jinja2
import pyarrow as pa

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.files import write_text
from landmark.report import content
from landmark.report.advice import advise
from landmark.state.places import report_path

SCHEMA = pa.schema([("path", pa.string()), ("failure", pa.string())])


def write(warehouse: Warehouse) -> list[content.Row]:
    """Write report.html. A failure is returned and not raised, since it must not hold back the scores."""
    path = report_path(Build.of(warehouse))
    (run,) = warehouse.rows("select * from {this_run} as this_run")
    run["is_simulated"] = Build.of(warehouse).is_demo
    alerts = content.read_alerts(warehouse)
    try:
        failure, page = None, render(run, alerts, content.read_tasks(warehouse))
    except Exception as error:
        # The last build's page would pass for this one's, so the alerts are shown on their own.
        failure = f"{type(error).__name__}: {error}"
        page = _render(run=run, alerts=alerts, tasks=[], failure=failure)
    try:
        write_text(path, page)
    except OSError as error:
        failure = str(error)
    if failure:
        progress(f"The report could not be made: {failure}")
    return [{"path": str(path), "failure": failure}]


def withdraw(warehouse: Warehouse, reason: str) -> None:
    """The report is written before the publication, so one that fails has to take back its verdicts."""
    (run,) = warehouse.rows("select * from {this_run} as this_run")
    alert = {
        "severity": "error",
        "kind": "not_published",
        "subject": "exports",
        "message": reason,
        "remedy": "",
    }
    with suppress(OSError):
        page = _render(
            run=run | {"is_simulated": Build.of(warehouse).is_demo}, alerts=[alert], tasks=[], failure=None
        )
        write_text(report_path(Build.of(warehouse)), page)


def render(run: content.Row, alerts: list[content.Row], tasks: list[content.TaskResults]) -> str:
    from landmark.report import charts

    sections = [(task, advise(task, alerts), charts.draw(task)) for task in tasks]
    return _render(run=run, alerts=alerts, tasks=sections, failure=None, model_style=charts.model_style)


def _render(**values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("landmark.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"show": _show, "day": lambda moment: f"{moment.day} {moment:%b %Y}"}
    return environment.get_template("report.html.j2").render(values)


def _show(value: float | None, pattern: str = ",") -> str:
    return "\N{EN DASH}" if value is None else format(value, pattern)
