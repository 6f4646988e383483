"""A JSON Schema of a `dbt_project.yml`, with which an editor completes and checks Landmark's vars."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from landmark.plan.settings import PREFIX, Settings

Schema = dict[str, Any]


class _AsDeclared(GenerateJsonSchema):
    """Keeps keys in the order declared, and makes up no titles."""

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def settings_schema() -> Schema:
    """The schema of `Settings`, with each declaration under `$defs`."""
    schema = Settings.model_json_schema(schema_generator=_AsDeclared)
    for declaration in [schema, *schema["$defs"].values()]:
        for name, entry in declaration["properties"].items():
            # A default that is described in words is no value for an editor to fill in.
            if "x-unset" in entry:
                entry.pop("default", None)
            if name not in declaration.get("required", []):
                _allow_null(entry)
    return schema


def _allow_null(entry: Schema) -> None:
    shape = {
        name: entry.pop(name) for name in list(entry) if name not in ("description", "default", "x-unset")
    }
    choices = shape["anyOf"] if list(shape) == ["anyOf"] else [shape]
    entry["anyOf"] = [choice for choice in choices if choice != {"type": "null"}] + [{"type": "null"}]


def project_schema() -> Schema:
    """It says nothing of the file's other keys, nor of other packages' vars."""
    settings = settings_schema()
    own_vars = {
        "type": ["object", "null"],
        "properties": {PREFIX + name: entry for name, entry in settings["properties"].items()}
        # dbt also lets a project scope vars to one package.
        | {"landmark": {"$ref": "#/$defs/Vars"}},
        "patternProperties": {f"^{PREFIX}(?!({'|'.join(settings['properties'])})$)": False},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Landmark's vars in dbt_project.yml",
        "type": "object",
        "properties": {"vars": {"$ref": "#/$defs/Vars"}},
        "$defs": {"Vars": own_vars} | dict(sorted(settings["$defs"].items())),
    }
