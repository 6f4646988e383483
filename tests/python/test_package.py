"""Landmark as a user's project gets it: from a git URL."""

import json
import re
import shutil
import subprocess
import sysconfig
import tomllib

import pytest
import yaml
from harness import ROOT, Warehouse

import landmark

# The order that data takes. Features and labels stand side by side, and neither reads the other.
FOLDERS = [
    "plan",
    "input",
    "history",
    "feeds",
    "spine",
    "features",
    "labels",
    "audit",
    "marts",
    "campaigns",
    "alerts",
    "state",
]


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    tracked = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), tracked.splitlines()):
        (folder / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / "origin" / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=test"]):
        subprocess.run([*git, *words], cwd=folder / "origin", check=True, capture_output=True)

    project = folder / "shop"
    project.mkdir()
    (project / "dbt_project.yml").write_text(
        "name: shop\nprofile: landmark\nflags: {send_anonymous_usage_stats: false}\n"
    )
    (project / "packages.yml").write_text(
        f"packages: [{{git: '{(folder / 'origin').as_uri()}', revision: main}}]"
    )
    host = Warehouse(folder / "home", project, events="orders.csv")
    flags = [flag for flag in host.flags() if not flag.startswith("--target-path")]
    subprocess.run(
        [shutil.which("dbt", path=sysconfig.get_path("scripts")), "deps", *flags],
        check=True,
        capture_output=True,
    )
    parse = host.spawn("parse", "--warn-error")
    log = parse.communicate()[0]
    assert parse.returncode == 0, log
    return json.loads((host.home / "target/manifest.json").read_text())


def test_a_project_gets_no_demo_and_no_warning(manifest):
    names = [node["name"] for node in manifest["nodes"].values() if node["resource_type"] != "operation"]
    assert "landmark__scores" in names
    assert not [name for name in names if "demo" in name or not name.startswith("landmark__")]
    assert not manifest["unit_tests"]


def test_every_model_and_listed_column_is_described(manifest):
    models = [node for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    assert not [model["name"] for model in models if not model["description"]]
    assert not [
        (model["name"], name)
        for model in models
        for name, column in model["columns"].items()
        if not column["description"]
    ]


def backward_reads(nodes):
    folders = {key: node["fqn"][1] for key, node in nodes.items() if node["resource_type"] == "model"}
    reads = {(key, parent) for key in folders for parent in nodes[key]["depends_on"]["nodes"]}
    return [
        (key, parent)
        for key, parent in reads
        if FOLDERS.index(folders[parent]) > FOLDERS.index(folders[key])
        or (folders[key], folders[parent]) == ("labels", "features")
    ]


def test_no_folder_reads_from_a_later_one(manifest):
    assert backward_reads(manifest["nodes"]) == []


@pytest.mark.parametrize(
    ("child", "parent"), [("spine", "labels"), ("features", "labels"), ("labels", "features")]
)
def test_a_planted_backward_read_is_found(manifest, child, parent):
    child, parent = f"model.landmark.landmark__{child}", f"model.landmark.landmark__{parent}"
    planted = manifest["nodes"][child] | {"depends_on": {"nodes": [parent]}}
    assert backward_reads(manifest["nodes"] | {child: planted}) == [(child, parent)]


def test_every_exported_table_is_public_and_has_a_contract_where_dbt_can_hold_one(manifest):
    """dbt has no contracts for Python models, whose Arrow schemas fix their columns."""
    exported = re.findall(
        r'": dbt.ref\("(\w+)"', (ROOT / "python_models/state/landmark__exports.py").read_text()
    )
    exported += [
        "landmark__scores",
        "landmark__customers",
        "landmark__score_history",
        "landmark__audiences",
        "landmark__runs",
    ]
    nodes = [manifest["nodes"][f"model.landmark.{name}"] for name in exported]
    assert {node["access"] for node in nodes} == {"public"}
    assert {
        node["name"] for node in nodes if node["language"] == "sql" and not node["contract"]["enforced"]
    } == {
        "landmark__features",
        "landmark__episode_features",
        "landmark__snapshots",
        "landmark__customers",
    }


def test_the_macros_stay_few():
    lines = [line for path in ROOT.glob("macros/**/*.sql") for line in path.read_text("utf-8").splitlines()]
    assert len(lines) <= 2600
    assert sum("{%" in line for line in lines) <= 900


def test_the_versions_agree():
    assert {
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        yaml.safe_load((ROOT / "dbt_project.yml").read_text())["version"],
        re.search(r"return\('([\d.]+)'\)", (ROOT / "macros/plan/declarations.sql").read_text())[1],
    } == {landmark.__version__}
