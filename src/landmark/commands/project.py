"""The user's dbt project, as a command outside a build needs it: its target, and where each model is."""

import argparse
import json
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt.adapters.factory import get_adapter_by_type
from dbt.cli.flags import args_to_context
from dbt.cli.main import dbtRunner
from dbt.config.project import load_raw_project
from dbt.config.runtime import load_profile
from dbt.flags import set_from_args
from dbt_common.context import set_invocation_context
from dbt_common.exceptions import DbtBaseException

from landmark.build import read_settings
from landmark.commands import bundle
from landmark.connections.profiles import ENGINES, Profiles
from landmark.errors import Refusal
from landmark.plan.settings import Settings
from landmark.state.ownership import Claimant
from landmark.state.places import Home
from landmark.state.tables import DELIVERED, HISTORY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag in ("--project-dir", "--profiles-dir", "--target", "--vars"):
        parser.add_argument(flag, help="as for dbt")


def home() -> Home:
    return Home(Path(os.environ.get("LANDMARK_HOME", "warehouse")))


@dataclass(frozen=True)
class Project:
    """`words` are arguments of `dbt build`. dbt reads them itself, and so its environment variables count too."""

    words: tuple[str, ...]

    @classmethod
    def of(cls, arguments: argparse.Namespace, target: str | None = None) -> "Project":
        given = {
            "project-dir": arguments.project_dir,
            "profiles-dir": arguments.profiles_dir,
            "target": target or arguments.target,
            "vars": arguments.vars,
        }
        return cls(tuple(f"--{flag}={value}" for flag, value in given.items() if value))

    @cached_property
    def flags(self) -> dict[str, Any]:
        try:
            return args_to_context(["build", *self.words]).params
        except Exception as error:  # click's, or that of a malformed --vars
            raise Refusal(f"dbt does not take these arguments: {error}") from None

    @cached_property
    def profile(self) -> Any:
        flags = self.flags
        set_invocation_context(os.environ)
        set_from_args(argparse.Namespace(profiles_dir=str(flags["profiles_dir"])), None)
        try:
            return load_profile(str(flags["project_dir"]), flags["vars"], flags["profile"], flags["target"])
        except DbtBaseException as error:
            raise Refusal(f"{error}\nRun this in the dbt project's folder, or give --project-dir.") from None

    @property
    def computes(self) -> bool:
        return self.profile.credentials.type in ENGINES

    @property
    def wrong_target(self) -> Refusal:
        return Refusal(
            f"the target '{self.profile.target_name}' is {self.profile.credentials.type}, and Landmark computes in "
            "DuckDB or Spark. Name such a target with --target, as docs/warehouses.md shows."
        )

    def require_engine(self) -> "Project":
        if not self.computes:
            raise self.wrong_target
        return self

    @property
    def profiles(self) -> Profiles:
        return Profiles(str(self.flags["profiles_dir"]), self.profile.profile_name, self.flags["vars"])

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.macro("declarations"))

    @cached_property
    def claimant(self) -> Claimant | None:
        """None if no destination is declared, which can mostly be seen without parsing the project."""
        written = load_raw_project(str(self.flags["project_dir"])).get("vars")
        if "landmark_publish" not in f"{written} {self.flags['vars']}" or not self.settings.publish:
            return None
        name = self.manifest.metadata.project_name
        return Claimant(self.settings.publish, self.profiles, name, self.profile.target_name)

    @property
    def folder(self) -> Path:
        return Path(self.flags["project_dir"])

    @property
    def target_folder(self) -> Path:
        """Where dbt keeps what it can make again."""
        return self.folder / (
            self.flags["target_path"] or load_raw_project(str(self.folder)).get("target-path", "target")
        )

    def install_bundle(self) -> None:
        if bundle.is_asked_for(self.folder):
            bundle.install(
                self.folder, load_raw_project(str(self.folder)).get("packages-install-path", "dbt_packages")
            )

    @cached_property
    def manifest(self) -> Any:
        """Parsed from what the last build parsed, which is left as it is."""
        self.install_bundle()
        with TemporaryDirectory(prefix="landmark-") as folder:
            quiet = [
                f"--target-path={folder}",
                "--log-level=none",
                "--log-level-file=none",
                "--no-write-json",
            ]
            with suppress(OSError, DbtBaseException):
                shutil.copy(self.target_folder / "partial_parse.msgpack", folder)
            parsed = dbtRunner().invoke(["parse", *self.words, *quiet])
        if not parsed.success:
            raise Refusal(f"dbt could not read the project.\n{parsed.exception}")
        return parsed.result

    @cached_property
    def models(self) -> dict[str, str]:
        """The relation of each of Landmark's models in this target, by its name without the prefix."""
        return {
            node.name.removeprefix("landmark__"): node.relation_name
            for node in self.manifest.nodes.values()
            if node.resource_type == "model" and node.name.startswith("landmark__") and node.relation_name
        }

    def node(self, name: str) -> Any:
        """One of Landmark's models, even in a target for which it is switched off."""
        unique_id = f"model.landmark.landmark__{name}"
        return self.manifest.nodes.get(unique_id) or self.manifest.disabled[unique_id][0]

    def macro(self, name: str, **arguments: Any) -> Any:
        """What one of Landmark's macros gives in this project. It must run no query."""
        adapter: Any = get_adapter_by_type(self.manifest.metadata.adapter_type)
        try:
            return adapter.execute_macro(name, self.manifest, "landmark", kwargs=arguments)
        except DbtBaseException as error:
            raise Refusal(str(error)) from None

    def model_sql(self, name: str, relations: Mapping[str, str], plan: Mapping[str, Any]) -> str:
        """One of Landmark's models over other relations than those built, with `plan` for the stored plan."""
        code = self.node(name).raw_code
        code = re.sub(r"ref\('landmark__(\w+)'\)", lambda found: json.dumps(relations[found[1]]), code)
        return self.macro(
            "rendered", code=code.replace("landmark.plan()", f"fromjson({json.dumps(json.dumps(plan))})")
        )

    @property
    def state(self) -> dict[str, str]:
        return {name: self.models[name] for name in HISTORY | DELIVERED}
