"""Opens a target of the user's profiles.yml. Its credentials stay in memory, and are struck from every message."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from dbt.config.profile import read_profile
from dbt.config.renderer import ProfileRenderer

from landmark.connections.connection import Cause, Connection
from landmark.errors import Refusal

# By dbt's `type`, which also names the module and the extra.
KINDS = {"postgres": "Postgres", "snowflake": "Snowflake", "bigquery": "BigQuery"}
ENGINES = ("duckdb", "sparksession")

_SECRET = re.compile("pass|secret|token|private_key|keyfile_json")
_ADVICE: dict[Cause, str] = {
    "login": "refused the login. Correct the user, and the password or key, of that target in profiles.yml",
    "missing": "has no such table or schema, or may not see it. Check the name and its letter case, and the role's grants",
    "grant": "lacks a grant. Its role needs to select the columns that are read, and to create and write tables in the "
    "schema of landmark_publish",
    "lost": "could not be reached, or was lost. Check the target's address and the server, and build again",
    "other": "gave an error. Mend what it names, and build again",
}


class Fault(Refusal):
    """The other warehouse failed, or refused."""


@dataclass(frozen=True)
class Profiles:
    """The profiles.yml in `folder`. `own` names the project's profile, and `variables` are those of --vars."""

    folder: str
    own: str
    variables: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def types(self) -> dict[str, Any]:
        """The `type` of each target of the project's profile."""
        return {name: each.get("type") for name, each in self._targets().items() if isinstance(each, dict)}

    def _targets(self, profile: str | None = None) -> dict[str, Any]:
        """As they are written."""
        found = read_profile(self.folder).get(profile or self.own)
        return (found.get("outputs") or {}) if isinstance(found, dict) else {}

    @contextmanager
    def connect(self, name: str, place: str) -> Iterator[Connection]:
        """A session of the target `name`. What its client raises in the block becomes a `Fault` about `place`."""
        subject = f"{place}: the connection '{name}'"
        target = self._rendered(name, subject)
        kind = _kind(target.pop("type", None), subject)
        secrets = sorted(_secrets(target), key=len, reverse=True)

        def fault(advice: str, error: Exception) -> Fault:
            words = str(getattr(error, "message", None) or error)
            for secret in secrets:
                words = words.replace(secret, "*****").replace(repr(secret)[1:-1], "*****")
            return Fault(f"{subject} {advice}. {kind.__name__} says: {' '.join(words.split())[:500]}")

        try:
            written = kind.credentials_type.translate_aliases(target)
            kind.credentials_type.validate(written)
            connection = kind(kind.credentials_type.from_dict(written))
        except kind.errors as error:
            raise fault(_ADVICE[kind.cause(error)], error) from None
        except Exception as error:  # dbt's checks, and the readers of key files
            raise fault("cannot be used. Correct that target in profiles.yml", error) from None
        try:
            yield connection
        except kind.errors as error:
            raise fault(_ADVICE[kind.cause(error)], error) from None
        finally:
            connection.close()

    def _rendered(self, name: str, subject: str) -> dict[str, Any]:
        profile, _, target = (self.own, "", name) if name in self._targets() else name.partition(".")
        if not isinstance(written := self._targets(profile).get(target), dict):
            raise Refusal(
                f"{subject} is not in profiles.yml. Name a target of the profile '{self.own}' "
                f"({', '.join(self._targets())}), or write profile.target for another profile."
            )
        try:
            return ProfileRenderer(dict(self.variables)).render_data(written)
        except Exception as error:  # Any other of Jinja's errors may quote the profile.
            unset = re.search("Env var required but not provided: '[^']+'", str(error))
            cause = f"{unset[0]}. Set it" if unset else "Correct the Jinja of that target in profiles.yml"
            raise Refusal(f"{subject} cannot be read. {cause}.") from None


def _kind(name: Any, subject: str) -> type[Connection]:
    if name not in KINDS:
        raise Refusal(
            f"{subject} has the type '{name}'. Name a target of one of these types: {', '.join(KINDS)}."
        )
    try:
        return getattr(import_module(f"landmark.connections.{name}"), KINDS[name])
    except ImportError as error:
        raise Refusal(
            f"{subject} needs the client for {KINDS[name]}. Install Landmark with that extra, as landmark[{name}]. ({error})"
        ) from None


def _secrets(settings: Mapping[str, Any], is_secret: bool = False) -> Iterator[str]:
    for key, value in settings.items():
        is_hidden = is_secret or bool(_SECRET.search(key))
        if isinstance(value, Mapping):
            yield from _secrets(value, is_hidden)
        elif is_hidden and value not in (None, ""):
            yield str(value)
