"""Which target may write to the destination. All targets share the project's vars, so that needs a rule."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass

from landmark.build import Build
from landmark.connections.destination import Destination, Record, open_destination
from landmark.connections.profiles import ENGINES, Profiles
from landmark.errors import Refusal
from landmark.plan.publish import Publish

_DEVELOPMENT = re.compile(
    r"(?<![a-z])(dev|develop|development|ci|test|local|sandbox)(?![a-z])", re.IGNORECASE
)


@dataclass(frozen=True)
class Claimant:
    """A target of a project that declares a destination."""

    declared: Publish
    profiles: Profiles
    project: str
    target: str

    @classmethod
    def of(cls, build: Build) -> "Claimant | None":
        """None unless the opening found that this build publishes to a destination."""
        declared = None if build.not_published else build.settings.publish
        return cls(declared, build.profiles, build.project, build.target) if declared else None

    def open(self) -> AbstractContextManager[Destination]:
        return open_destination(self.profiles, self.declared)

    def stays_out(self) -> str | None:
        """Why it is not the owner, if that shows without connecting. A developer's role may have no grant there."""
        owner, is_development = self.declared.target, _DEVELOPMENT.search(self.target)
        engines = [name for name, kind in self.profiles.types().items() if kind in ENGINES]
        if owner and owner not in engines and not is_development:
            raise Refusal(
                f"landmark_publish.target is '{owner}', and the profile has no such DuckDB or Spark target, so nothing "
                f"would be published. Name one of: {', '.join(engines)}. "
                f"If '{self.target}' is for development, add _dev to its name."
            )
        if owner:
            return None if owner == self.target else f"landmark_publish names the target '{owner}'"
        if len(engines) > 1 and is_development:
            return f"'{self.target}' is a development target. {self._how_to_own()}"
        return None

    def yields_to(self, record: Record, accept: str | None) -> str | None:
        """Why the destination is not its own, if it is not. Where that looks like a mistake, it is refused."""
        token = f"since-{record.revision[:8]}"
        if record.project not in (None, self.project) and accept != token:
            raise Refusal(
                f"{self.declared.place} holds the results of the dbt project '{record.project}', so nothing was built. "
                "Give landmark_publish another schema. If the project was only renamed, build once with "
                f"--vars '{{landmark_accept: {token}}}'."
            )
        if self.declared.target or record.target in (None, self.target):
            return None
        reason = f"it belongs to the target '{record.target}'. {self._how_to_own()}"
        if not _DEVELOPMENT.search(self.target):
            raise Refusal(
                f"nothing was built, since '{self.target}' could not publish to {self.declared.place}: {reason}. "
                f"To leave it there, add `target: {record.target}`."
            )
        return reason

    def _how_to_own(self) -> str:
        return f"To publish from this one, add `target: {self.target}` to landmark_publish"
