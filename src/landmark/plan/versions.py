"""The hashes that say whether a stored model, feature or label still answers what is declared.

Users' registries hold these, so the same declarations must give the same bytes in every release: otherwise
stored models stop serving. That goes down to 7 against 7.0, and for `input_version` to the order of keys.

What release 0.1.0 hashed is therefore listed here, and the lists never grow. A key that was added since is
hashed only where it is set to something other than its default, and never if it is marked `Unversioned`.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from landmark.plan.base import Declaration, Unversioned, as_list, moment_text
from landmark.plan.columns import Feature
from landmark.plan.features import AttributeFeature, EventFeature
from landmark.plan.inputs import Csv, Source, Sql
from landmark.plan.labels import Indeterminate, Label
from landmark.plan.populations import Targeting
from landmark.plan.roles import EventRoles
from landmark.plan.selections import Bounds
from landmark.plan.settings import Settings
from landmark.plan.tasks import Task

# The vars that shape inputs and features, in the order in which they are hashed. Limits change no value.
_INPUT_VARS = (
    "events attributes episodes identities watermarks timezone features default_features feature_models "
    "timeless_tables event_roles skip_attributes session_minutes allowance_hours"
)

# The keys that a user could write in 0.1.0.
_FIRST_KEYS: dict[type[Declaration], str] = {
    Settings: f"{_INPUT_VARS} dataset dbt_utils now max_excluded_share max_event_types tasks audit_customers "
    "audit_cutoffs batch_rows max_spine_rows max_features max_categories retrain_days retrain pin studies "
    "max_training_rows max_export_rows campaigns max_uplift_customers expectations expectation_rows stale_hours",
    Source: "from source package columns where numbers timezone time_format decimal_separator csv event_type "
    "attribute episode_type fields backfilled_until",
    Csv: "delim quote escape skip encoding names",
    Sql: "sql",
    EventRoles: "purchase return billing experience action holdout",
    EventFeature: "event agg days where column family description",
    AttributeFeature: "attribute type family description",
    Bounds: "min max",
    Task: "every score_every from population targeting label test_from families lookback_days predict recall "
    "train_on trusted_inputs",
    Targeting: "has within_days lacks lacks_within_days attributes event episode",
    Label: "event where absent episode_ends indeterminate agg match gap_days follow_up_days horizon_hours "
    "horizon_days horizon_months",
    Indeterminate: "event where",
}

# What is hashed of each `as_dict`, which is free to grow for Jinja's sake.
_POPULATION = "events episode has within_days lacks lacks_within_days attributes"
_LABEL = "is_absent is_purchase ends_episode match agg gap_days horizon_days horizon_months follow_up_days"
_FEATURE = "name family description days agg column attribute type formula is_declared declared_as"


def definition_version(task: Task) -> str:
    """Which rows a task has and how they are labelled. A model serves only the definition that it learned."""
    filled = task.as_dict()
    label = _only(filled["label"], _LABEL) | _selection(filled["label"])
    label["indeterminate"] = _selection(filled["label"]["indeterminate"])
    grids = [_only(grid, "step_us is_monthly") for grid in filled["grids"][:1]]
    parts = [grids, filled["from"], _population(task.population), label | _additions(task.label)]
    return _md5(json.dumps(parts, sort_keys=True))[:12]


def eligibility_version(task: Task) -> str:
    """Who is in the spine, and which of them a campaign may draw."""
    return _md5(json.dumps([_population(task.population), _population(task.targeting)], sort_keys=True))[:12]


def question_version(task: Task) -> str:
    """Models that share it give the same outputs about the same label, and so can be compared."""
    return digest(definition_version(task), [task.predict, task.recall, task.train_on])


def declaration_version(task: Task, input_version: str) -> str:
    """A hash of what a model learns from, then a dot and a hash of the declared test period."""
    choices: list[Any] = [task.families or None, task.lookback_days, task.trusted_inputs]
    if later := _later_keys(task):
        choices.append(later)
    learned = digest(question_version(task), choices, input_version)
    return f"{learned}.{digest(moment_text(task.test_from))[:4]}"


def input_version(settings: Settings, own_models: Mapping[str, str]) -> str:
    """The declared inputs and features, as written, and the SQL of the user's models that a build reads.

    `own_models` gives dbt's checksum for the unique id of each of those.
    """
    written = settings.written
    declared = {
        name: _as_written(written[name], getattr(settings, name))
        for name in _INPUT_VARS.split()
        if written.get(name) is not None
    }
    checksums = sorted(own_models.items(), key=lambda item: item[0].lower())
    return _md5(json.dumps([declared | _later_keys(settings), checksums]))


def feature_version(settings: Settings, features: Sequence[Feature], checksums: Iterable[str]) -> str:
    """Changes with anything that changes how a feature is computed. `checksums` are the feature models'."""
    parts = [[_feature(each) for each in features], sorted(checksums), settings.session_minutes]
    return _md5(json.dumps(parts, sort_keys=True))[:12]


def feature_definition(feature: Feature) -> str:
    """The catalog's `definition`. A stored model reads a declared feature only while this is unchanged."""
    return json.dumps(_feature(feature), sort_keys=True)


def supplied_definition(settings: Settings, checksums: Iterable[str]) -> str:
    """The same for every column of a feature model."""
    return feature_version(settings, [], checksums)


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()[:16]


def _md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _only(filled: Mapping[str, Any], keys: str) -> dict[str, Any]:
    return {name: filled[name] for name in keys.split() if name in filled}


def _selection(filled: Mapping[str, Any]) -> dict[str, Any]:
    where = [_only(condition, "column one_of min max") for condition in filled["where"]]
    return {"events": filled["events"], "where": where}


def _population(population: Targeting) -> dict[str, Any]:
    return _only(population.as_dict(), _POPULATION) | _additions(population)


def _feature(feature: Feature) -> dict[str, Any]:
    filled = feature.as_dict()
    selection = _selection(filled) if "events" in filled else {}
    additions = _additions(feature.declared.declaration) if feature.declared else {}
    return _only(filled, _FEATURE) | selection | additions


def _first_keys(declaration: Declaration) -> list[str]:
    return next((keys for kind, keys in _FIRST_KEYS.items() if isinstance(declaration, kind)), "").split()


def _values(declaration: Declaration) -> dict[str, Any]:
    fields = type(declaration).model_fields
    return {field.alias or name: getattr(declaration, name) for name, field in fields.items()}


def _later_keys(declaration: Declaration) -> dict[str, Any]:
    """Its keys that were added since 0.1.0 and count, with their values."""
    first, values = _first_keys(declaration), _values(declaration)
    return {
        name: _plain(values[name])
        for name, field in sorted(declaration.fields_by_key().items())
        if name not in first
        and Unversioned not in field.metadata
        and values[name] != field.get_default(call_default_factory=True)
    }


def _plain(value: Any) -> Any:
    """The value of a later key. It may be a declaration, which may gain keys in its turn."""
    if isinstance(value, Declaration):
        return _plain(_only(_values(value), " ".join(_first_keys(value)))) | _later_keys(value)
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list) else to_jsonable_python(value)


def _additions(declaration: Declaration) -> dict[str, Any]:
    """What to add to a hashed mapping for the later keys at any depth of a declaration: mostly nothing."""
    found = _later_keys_within(declaration)
    return {"later_keys": found} if found else {}


def _later_keys_within(value: Any) -> dict[str, Any]:
    own: dict[str, Any] = {}
    if isinstance(value, Declaration):
        own, value = _later_keys(value), _only(_values(value), " ".join(_first_keys(value)))
    if not isinstance(value, Mapping):
        return {}
    return own | {name: found for name, each in value.items() if (found := _later_keys_within(each))}


def _as_written(written: Any, checked: Any) -> Any:
    """What the user wrote, less the later keys that do not count."""
    if isinstance(checked, list) and any(isinstance(each, Declaration) for each in checked):
        kept = [_as_written(*pair) for pair in zip(as_list(written), checked, strict=True)]
        return kept if isinstance(written, list) else kept[0]
    if isinstance(checked, Declaration):
        checked = _only(_values(checked), " ".join([*_first_keys(checked), *_later_keys(checked)]))
    if isinstance(written, Mapping) and isinstance(checked, Mapping):
        return {
            name: _as_written(each, checked[str(name)])
            for name, each in written.items()
            if str(name) in checked
        }
    return written
