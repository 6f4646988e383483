"""The reference page and the editors' schema say what the declarations do."""

import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from landmark.plan.reference import documents, page
from landmark.plan.schema import project_schema, settings_schema

HERE = Path(__file__).parent
ROOT = HERE.parents[2]


def faults(project):
    return [error.message for error in Draft202012Validator(project_schema()).iter_errors(project)]


def load(path):
    # An editor reads every key as text.
    return yaml.safe_load(re.sub(r"(?m)^( +)(\d+):", r'\1"\2":', path.read_text(encoding="utf-8")))


def test_the_generated_files_are_current():
    for name, text in documents().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, (
            "Run python -m landmark.plan.reference"
        )


def test_every_key_is_described_and_every_link_leads_to_a_heading():
    schema, text = settings_schema(), page()
    for declaration in [schema, *schema["$defs"].values()]:
        for name, entry in declaration["properties"].items():
            assert re.search(rf"`(landmark_)?{name}` \|.*\| {re.escape(entry['description'])} \|", text), name
    headings = {title.lower().replace(" ", "-") for title in re.findall("(?m)^## (.*)", text)}
    assert set(re.findall(r"\]\(#(.*?)\)", text)) <= headings


def test_the_schema_accepts_what_landmark_does():
    Draft202012Validator.check_schema(project_schema())
    declared = [case["vars"] for case in load(HERE / "first_release.yml").values()]
    for variables in [*declared, load(ROOT / "src/landmark/plan/demo.yml")]:
        assert faults({"vars": {f"landmark_{name}": value for name, value in variables.items()}}) == []
    for example in ("cdnow", "online_retail", "oulad"):
        assert faults(load(ROOT / "examples" / example / "dbt_project.yml")) == []
    assert faults({"vars": {"stripe_schema": "raw"}}) == []


@pytest.mark.parametrize(
    "written",
    [
        "landmark_nwo: 1",
        "landmark: {landmark_retrain: 'false'}",
        "landmark_events: {from: a, colums: {}}",
        "landmark_tasks: {t: {every: week}}",
        "landmark_tasks: {t: {label: {event: a, horizon_days: 0}}}",
        "landmark_features: {f: {event: a, agg: median}}",
    ],
)
def test_the_schema_marks_a_slip(written):
    assert faults({"vars": yaml.safe_load(written)})
