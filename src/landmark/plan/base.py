"""What all declarations share: strict types for YAML's values, and messages that a user can act on.

A check raises `Problem` with the end of a sentence. `Declaration.read` puts the place in front of it, so no
check needs to know where in the project's vars its value stands.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Self

import pytz  # type: ignore[import-untyped, unused-ignore]
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic.fields import FieldInfo

from landmark.errors import Refusal


class Problem(ValueError):
    """What is wrong with a value, worded to follow its place: " is 'x'. Give a number above 0."."""


class Unversioned:
    """Marks a key that changes nothing that a model learns: `Annotated[str, Unversioned]`. See `versions`."""


def key(default: Any, description: str, *, alias: str | None = None, unset: str | None = None) -> Any:
    """A key of a declaration. A default of `...` requires it; `unset` words a default that is no value."""
    extra: dict[str, Any] | None = {"x-unset": unset} if unset else None
    return Field(default, description=description, alias=alias, json_schema_extra=extra)


class Declaration(BaseModel):
    """A YAML mapping with fixed keys. Null stands for a key's default, unless `null_means` says otherwise."""

    model_config = ConfigDict(strict=True, frozen=True, extra="forbid", defer_build=True)

    null_means: ClassVar[dict[str, Any]] = {}
    # Keys that narrow who is scored or contacted. One left empty by mistake must not widen that.
    never_null: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def read(cls, written: Any, place: str) -> Self:
        """The checked declaration, or a `Refusal` for its first fault. `place` is what messages call it."""
        try:
            return cls.model_validate(written)
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refusal(_place(place, fault["loc"], written) + _cause(fault)) from None

    @classmethod
    def fields_by_key(cls) -> dict[str, FieldInfo]:
        """The fields under the names that a user writes, some of which Python reserves."""
        return {field.alias or name: field for name, field in cls.model_fields.items()}

    @classmethod
    def expand(cls, written: Any) -> Any:
        """The mapping that a shorter spelling stands for. Declarations that have one override this."""
        return written

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, written: Any) -> Any:
        if isinstance(written, cls):
            return written
        written, fields = cls.expand(written), cls.fields_by_key()
        if not isinstance(written, Mapping):
            raise Problem(f" must be a mapping with keys from: {', '.join(fields)}.")
        if cls.model_config["extra"] == "forbid":
            for name in written:
                if name not in fields:
                    raise Problem(unknown_key(name, fields))
        for name in cls.never_null:
            if name in written and written[name] is None:
                raise Problem(f".{name} is empty. Fill it in, or remove the key.")
        given = {
            name: cls.null_means.get(name) if value is None else value
            for name, value in written.items()
            if value is not None or name in cls.null_means or name not in fields
        }
        for name, field in fields.items():
            if field.is_required() and name not in given:
                description = field.description or ""
                raise Problem(f" needs `{name}`: {description[:1].lower()}{description[1:]}")
        return given


def unknown_key(name: Any, valid: Collection[str]) -> str:
    return f" has the unknown key '{name}'. Valid keys: {', '.join(valid)}."


def unknown_choice(value: Any, valid: Collection[str]) -> str:
    return f" is '{value}'. Use one of: {', '.join(valid)}."


def _place(root: str, path: tuple[int | str, ...], written: Any) -> str:
    """Such as `landmark_events (source 2).csv`. A list's only entry goes without a number."""
    place = root
    for depth, step in enumerate(path):
        if isinstance(step, int):
            entries = as_list(written)
            noun = "source" if depth == 1 and isinstance(entries[step], Mapping) else "entry"
            place += f" ({noun} {step + 1})" if len(entries) > 1 else ""
            written = entries[step]
        else:
            place += step if depth == 0 and root.endswith("_") else f".{step}"
            children = written if isinstance(written, Mapping) else {}
            written = {str(name): child for name, child in children.items()}.get(step, written)
    return place


def _cause(fault: Mapping[str, Any]) -> str:
    match fault["type"]:
        case "value_error":
            return str(fault["ctx"]["error"])
        case "literal_error":
            return unknown_choice(fault["input"], re.findall("'([^']*)'", fault["ctx"]["expected"]))
        case "bool_type":
            return " must be true or false, without quotes."
        case "string_type":
            return " must be text. Put it in quotes."
        case "list_type":
            return " must be a list. Start each entry with a dash."
    return f" cannot be '{fault['input']}'. docs/reference.md says what it takes."


def as_list(value: Any) -> list[Any]:
    """Wherever a list is wanted, one value may stand alone."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def check_number(value: Any, *, allow_zero: bool = False) -> int | float:
    """The number as written. An int must stay one, since 7 and 7.0 give different versions."""
    if not is_number(value) or value < 0 or (value == 0 and not allow_zero):
        wanted = "of 0 or more" if allow_zero else "above 0"
        raise Problem(f" is '{value}'. Give a number {wanted}{_without_quotes(value)}.")
    return value


def _without_quotes(value: Any) -> str:
    return ", without quotes" if isinstance(value, str) and re.fullmatch(r"-?[\d.]+", value) else ""


def _signed(value: Any) -> int | float:
    if not is_number(value):
        raise Problem(f" is '{value}'. Give a number{_without_quotes(value)}.")
    return value


def _count(value: Any, *, allow_zero: bool = False) -> int:
    if check_number(value, allow_zero=allow_zero) % 1:
        raise Problem(f" is '{value}'. It is a count: give a whole number.")
    return int(value)


def _share(value: Any) -> int | float:
    if check_number(value, allow_zero=True) > 1:
        raise Problem(" is a share. Give a number up to 1, such as 0.05.")
    return value


def text(value: Any) -> str:
    """YAML reads the name 2024 as a number, so any single value may stand for its text."""
    if not isinstance(value, str | int | float):
        raise Problem(f" holds '{value}' where one name or value belongs.")
    return str(value)


def _name(value: Any) -> str:
    if not text(value).strip():
        raise Problem(" is empty. Give a name, or remove the key.")
    return text(value)


def word(value: Any) -> str:
    """A type or an attribute, in the spelling of the input layer."""
    return text(value).strip().lower()


def words(value: Any) -> list[str]:
    return list(dict.fromkeys(word(each) for each in as_list(value)))


def texts(value: Any) -> list[str]:
    """Values as the input layer spells them, where a boolean is in lower case."""
    return [word(each) if isinstance(each, bool) else text(each) for each in as_list(value)]


def _moment(value: Any) -> datetime:
    if not isinstance(value, str):
        raise Problem(f' must be a date in quotes, such as "2024-03-11". Put quotes around {value}.')
    problem = Problem(f' is \'{value}\'. Give a real date, written as "2024-03-11" or "2024-03-11 06:00:00".')
    if not re.fullmatch(
        r"\d{4}-\d\d-\d\d([T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?", value
    ):
        raise problem
    try:
        moment = datetime.fromisoformat(value)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise problem from None


def moment_text(moment: datetime | None) -> str | None:
    return moment.isoformat(" ") if moment else None


def _zone(value: Any) -> str:
    if not isinstance(value, str) or value not in pytz.all_timezones_set:
        raise Problem(f" has the unknown time zone '{value}'. Give a name such as Europe/London or UTC.")
    return value


def named(advice: str) -> BeforeValidator:
    """For a mapping whose keys are the user's own names. `advice` ends the message if it is no mapping."""

    def check(value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise Problem(f" must map {advice}")
        return {str(name): each for name, each in value.items()}

    return BeforeValidator(check)


def spelled(check: Callable[[Any], Any], written_as: Any) -> BeforeValidator:
    """A check that also accepts other spellings. `written_as` is their type, for the editors' schema."""
    return BeforeValidator(check, json_schema_input_type=written_as)


Scalar = str | float | bool

Number = Annotated[int | float, BeforeValidator(_signed), WithJsonSchema({"type": "number"})]
Positive = Annotated[
    int | float, BeforeValidator(check_number), WithJsonSchema({"type": "number", "exclusiveMinimum": 0})
]
ZeroOrMore = Annotated[
    int | float,
    BeforeValidator(lambda value: check_number(value, allow_zero=True)),
    WithJsonSchema({"type": "number", "minimum": 0}),
]
Share = Annotated[
    int | float, BeforeValidator(_share), WithJsonSchema({"type": "number", "minimum": 0, "maximum": 1})
]
Count = Annotated[int, BeforeValidator(_count), WithJsonSchema({"type": "integer", "exclusiveMinimum": 0})]
CountOrZero = Annotated[
    int,
    BeforeValidator(lambda value: _count(value, allow_zero=True)),
    WithJsonSchema({"type": "integer", "minimum": 0}),
]
Text = Annotated[str, spelled(text, Scalar)]
Name = Annotated[str, spelled(_name, Scalar)]
Texts = Annotated[list[str], spelled(texts, Scalar | list[Scalar])]
Word = Annotated[str, spelled(word, Scalar)]
Words = Annotated[list[str], spelled(words, Scalar | list[Scalar])]
Moment = Annotated[
    datetime,
    BeforeValidator(_moment),
    PlainSerializer(moment_text),
    WithJsonSchema({"type": "string", "x-kind": "date or time, in quotes"}),
]
Zone = Annotated[str, BeforeValidator(_zone), WithJsonSchema({"type": "string", "x-kind": "time zone"})]
