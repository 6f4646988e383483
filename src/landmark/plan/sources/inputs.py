"""The plan of one input: its sources, and the columns that their rows have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

from pydantic import TypeAdapter

from landmark.engines.files import Files, Reader
from landmark.plan.base import moment_text
from landmark.plan.inputs import CONTRACTS, Contract, Kind, Source, sql_type
from landmark.plan.sources.columns import Column, require_column
from landmark.plan.sources.ids import IdPlan, plain_id
from landmark.plan.sources.numbers import MISSING_WORDS, NEGATIVE_PATTERN, ORNAMENT_PATTERN, number_pattern
from landmark.plan.sources.snapshots import MetaColumns
from landmark.plan.sources.source import SourcePlan, plan_source


@dataclass(frozen=True)
class InputPlan:
    """`kinds` holds the columns of the input's typed rows, in order."""

    input: str
    kinds: dict[str, Kind]
    sources: list[SourcePlan]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "InputPlan":
        """The plan that an earlier model stored with `to_dict`."""
        return TypeAdapter(cls).validate_python(stored)

    def to_dict(self) -> dict[str, Any]:
        """The plan in JSON's types, with everything that the typing macros loop over. The order of keys counts."""
        return {
            "input": self.input,
            "kinds": self.kinds,
            "contract": _contract_dict(CONTRACTS[self.input]),
            "sql_types": self._sql_types(),
            "sources": list(map(self._source_dict, self.sources)),
        }

    def _sql_types(self) -> dict[str, str]:
        """The columns of the typed rows, for an input that has no source."""
        flags = ["is_date_only"] * (self.input == "attributes")
        return (
            {"source_no": "int"}
            | {name: sql_type(kind) for name, kind in self.kinds.items()}
            | ({"_ended_by": "timestamp"} if self.input == "episodes" else {})
            | dict.fromkeys([*flags, "is_known_at_day_end", "is_availability_assumed"], "boolean")
            | dict.fromkeys(["exclusion_reason", "exclusion_rule", "source_row"], "string")
        )

    def _source_dict(self, source: SourcePlan) -> dict[str, Any]:
        contract, separator = source.contract, source.decimal_separator or "."
        return asdict(source) | {
            "contract": _contract_dict(contract),
            "backfilled_until": moment_text(source.backfilled_until),
            "version_key": source.version_key,
            "checked": {name: asdict(column) for name, column in source.checked.items()},
            "output_columns": [name for name in contract.columns if contract.is_wide or name in self.kinds],
            "output_fields": {name: asdict(column) for name, column in self._output_fields(source).items()},
            "sql_types": {kind: sql_type(kind) for kind in get_args(Kind)},
            "missing_words": list(MISSING_WORDS),
            "numerals": {
                "pattern": number_pattern(separator),
                "group_mark": "," if separator == "." else ".",
                "negative": NEGATIVE_PATTERN,
                "ornaments": ORNAMENT_PATTERN,
            },
        }

    def _output_fields(self, source: SourcePlan) -> dict[str, Column]:
        """Every source of episodes gives the fields of them all, with NULL for those that it lacks."""
        if source.contract.is_wide:
            return source.fields
        return {
            name: replace(source.fields.get(name, Column("null", "other")), kind=kind)
            for name, kind in self.kinds.items()
            if name not in source.contract.columns
        }


def _contract_dict(contract: Contract) -> dict[str, Any]:
    return asdict(contract) | {"required": list(contract.required)}


def plan_input(
    engine: Files,
    input: str,
    sources: Sequence[Source],
    relations: Mapping[int, Reader | None],
    named_columns: Mapping[str, Kind] | None = None,
    snapshots: Mapping[str | None, MetaColumns] | None = None,
) -> InputPlan:
    """Open an input's sources and settle how each is read, or raise a `Refusal` for the first that cannot be.

    `relations` gives a reader of each source that is no file, by the source's number. An ephemeral model has
    None. `named_columns` are the further columns that tasks and features name; they count for events only.
    `snapshots` has what each dbt snapshot among the relations calls dbt's own columns.
    """
    standard = CONTRACTS[input]
    contract = standard.with_columns(named_columns or {}) if input == "events" else standard
    located = [(source, relations.get(source.number)) for source in sources]
    plans = [
        plan_source(
            engine, source, contract, relation, (snapshots or {}).get(relation.sql if relation else None, {})
        )
        for source, relation in located
    ]
    if not plans:
        return InputPlan(input, dict(contract.columns), [])

    for name in contract.columns:
        if name not in standard.columns and not any(name in plan.mapped for plan in plans):
            advice = "A task or feature names it; correct it there, or map it under `columns`."
            require_column(plans[0].found, name, plans[0].place, advice)
    return InputPlan(input, _output_kinds(input, contract, plans), plans)


def agree_on_ids(plans: Sequence[InputPlan], declared: Sequence[Source]) -> list[InputPlan]:
    """A customer or a visitor is the same in every source, so what one source shows of their ids holds for all.

    UUIDs are rewritten only where both cases occur, and then in lower case, whichever is commoner tonight.
    """
    sources = [source for plan in plans for source in plan.sources]

    def one_case(name: str) -> str | None:
        counts = sum(
            (Counter(each.ids[name].uuid_counts) for each in sources if name in each.ids), Counter[str]()
        )
        return "lower" if len(counts) > 1 else None

    def agreed(name: str, own: IdPlan) -> IdPlan:
        if name not in ("customer_id", "visitor_id"):
            return replace(own, uuid_case=one_case(name))
        real = {plain_id(each) for source in declared for each in source.real_ids.get(name, [])}
        named = {plain_id(each) for source in declared for each in source.placeholder_ids.get(name, [])}
        shown = {each for source in sources if name in source.ids for each in source.ids[name].placeholders}
        return replace(
            own,
            placeholders=sorted(shown - real),
            found={each: count for each, count in own.found.items() if each not in real | named},
            # A link may have an old customer id for its visitor.
            uuid_case=one_case("customer_id") or one_case(name),
        )

    return [
        replace(
            plan,
            sources=[
                replace(source, ids={name: agreed(name, own) for name, own in source.ids.items()})
                for source in plan.sources
            ],
        )
        for plan in plans
    ]


def _output_kinds(input: str, contract: Contract, plans: Sequence[SourcePlan]) -> dict[str, Kind]:
    if input == "events":
        # An empty column costs as much to store as a full one, and events are many.
        kept = {"customer_id", "available_at"}.union(*(plan.mapped for plan in plans))
        currency: dict[str, Kind] = {name: "text" for plan in plans for name in plan.fields}
        return {name: kind for name, kind in contract.columns.items() if name in kept} | currency
    kinds = dict(contract.columns)
    if input == "episodes":
        for plan in plans:
            for name, field in plan.fields.items():
                # A field is a number only if it is one in every source that has it.
                kinds[name] = "double" if field.kind == kinds.get(name, "double") == "double" else "text"
    return kinds
