"""Renders the report and puts it in LANDMARK_HOME."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import jinja2
import pyarrow as pa
from markupsafe import Markup, escape

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.files import write_text
from landmark.learning.names import capitalised, model_name
from landmark.report import content, formats, trust
from landmark.report.advice import advise
from landmark.report.campaigns import CampaignResults, read_campaigns
from landmark.report.drivers import drivers
from landmark.report.today import today
from landmark.state.places import report_path

SCHEMA = pa.schema(dict.fromkeys(["path", "failure", "verdicts"], pa.string()))


def write(warehouse: Warehouse) -> list[content.Row]:
    """Write report.html. A failure is returned and not raised, since it must not hold back the scores."""
    build = Build.of(warehouse)
    (run,) = warehouse.rows("select * from {this_run} as this_run")
    run["is_simulated"] = build.is_demo
    path, alerts, verdicts = report_path(build), content.read_alerts(warehouse), {}
    is_published = not run["is_backdated"] and all(alert["severity"] != "error" for alert in alerts)
    try:
        tasks = content.read_tasks(warehouse)
        verdicts = {task.name: str(advise(task, alerts)) for task in tasks}
        failure, page = (
            None,
            render(run, alerts, tasks, read_campaigns(warehouse, build.settings, is_published)),
        )
    except Exception as error:
        # The last build's page would pass for this one's, so the alerts are shown on their own.
        failure = f"{type(error).__name__}: {error}"
        page = _render(run=run, alerts=alerts, failure=failure)
    try:
        write_text(path, page)
    except OSError as error:
        failure = str(error)
    if failure:
        progress(f"The report could not be made: {failure}")
    return [{"path": str(path), "failure": failure, "verdicts": json.dumps(verdicts)}]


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
        page = _render(run=run | {"is_simulated": Build.of(warehouse).is_demo}, alerts=[alert])
        write_text(report_path(Build.of(warehouse)), page)


def render(
    run: content.Row,
    alerts: list[content.Row],
    tasks: list[content.TaskResults],
    campaigns: Sequence[CampaignResults] = (),
) -> str:
    from landmark.report import charts

    sections = [(task, advise(task, alerts)) for task in tasks]
    return _render(run=run, alerts=alerts, tasks=sections, campaigns=campaigns, charts=charts)


def _render(**values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("landmark.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "show": formats.show,
        "day": formats.day,
        "percent": formats.percent,
        "amount": formats.amount,
    }
    environment.filters |= {"coded": _coded, "capitalised": capitalised, "model_name": model_name}
    environment.globals |= {"trust": trust, "today": today, "drivers": drivers}
    return environment.get_template("report.html.j2").render(
        {"tasks": [], "campaigns": [], "failure": None} | values
    )


def _coded(message: str | None) -> Markup:
    """A message marks a name or a key with backticks. It is escaped first, so it stays text."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(message or ""))))
