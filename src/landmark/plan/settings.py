"""Every `landmark_*` var, with its default, and the checks that need more than one of them."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from datetime import date
from difflib import get_close_matches
from importlib.resources import files
from typing import Annotated, Any, ClassVar, Literal, Self

import yaml  # type: ignore[import-untyped, unused-ignore]
from pydantic import PrivateAttr, field_validator

from landmark.errors import Refusal
from landmark.plan.aggregates import AGGREGATES
from landmark.plan.base import (
    Count,
    CountOrZero,
    Declaration,
    Moment,
    Positive,
    Problem,
    Share,
    Text,
    Texts,
    Unversioned,
    Words,
    ZeroOrMore,
    Zone,
    as_list,
    key,
    named,
    spelled,
    unknown_choice,
    unknown_key,
)
from landmark.plan.campaigns import Campaign
from landmark.plan.columns import Aggregated, Feature
from landmark.plan.expectations import Expectations
from landmark.plan.features import Features, declared_columns
from landmark.plan.gaps import KnownGap
from landmark.plan.inputs import (
    CONTRACTS,
    EVENTS,
    VERSIONS,
    AttributeSource,
    Contract,
    EpisodeSource,
    EventSource,
    IdentitySource,
    Kind,
    Source,
    WatermarkSource,
)
from landmark.plan.publish import Publish
from landmark.plan.roles import EventRoles
from landmark.plan.tasks import Task

PREFIX = "landmark_"

Study = Literal["backtest", "ablation", "lookback"]


def _sources(kind: Any) -> Any:
    return spelled(as_list, str | kind | list[str | kind])


class Settings(Declaration):
    """The vars of a dbt project that uses Landmark. Only `landmark_events` is needed."""

    null_means: ClassVar[dict[str, Any]] = {"studies": [], "default_features": False}

    dataset: Text = key(
        "main",
        "The name under which models and scores are kept. Give unrelated data or an experiment another.",
    )
    dbt_utils: bool = key(False, "Run the further tests that need the dbt-utils package.")
    accept: Annotated[Text | None, Unversioned] = key(
        None,
        "The token from a stop's message, to accept that one change of inputs, or of the target's or project's name.",
    )
    publish: Annotated[Publish | None, Unversioned] = key(
        None, "The [warehouse](warehouses.md) that receives the results and keeps the backup.", unset="none"
    )

    events: Annotated[list[EventSource], _sources(EventSource)] = key(
        [],
        "What customers did: the name of a model or seed, the path of a file, a mapping, or a list of those.",
        unset="required, except for the demo",
    )
    attributes: Annotated[list[AttributeSource], _sources(AttributeSource)] = key(
        [], "What was true of each customer from when, such as a plan or a consent."
    )
    episodes: Annotated[list[EpisodeSource], _sources(EpisodeSource)] = key(
        [], "Things with a start and perhaps an end, such as subscriptions, loans or mailings."
    )
    identities: Annotated[list[IdentitySource], _sources(IdentitySource)] = key(
        [], "Which anonymous visitor turned out to be which customer, and when."
    )
    watermarks: Annotated[list[WatermarkSource], _sources(WatermarkSource)] = key(
        [], "How far each event type is known to be complete.", unset="inferred from arrivals"
    )
    known_gaps: Annotated[list[KnownGap], spelled(as_list, KnownGap | list[KnownGap]), Unversioned] = key(
        [], "Days on which the business was closed, or whose rows are lost for good.", unset="none"
    )
    now: Moment | None = key(
        None,
        "The moment that the build takes for now, in UTC unless it has an offset. Nothing later is read.",
        unset="when the run opens its inputs",
    )
    timezone: Zone = key("UTC", "The zone of times that carry none, such as `America/New_York`.")
    max_excluded_share: Share = key(0.02, "The share of faulty rows that a source may have.")
    max_event_types: Count = key(200, "More distinct event types than this are refused.")

    tasks: Annotated[
        dict[str, Task], named("at least one name to a task. Leave it unset for the default task.")
    ] = key({}, "What to predict, by name.", unset="`purchase_7d`: will a buyer buy again within 7 days?")
    features: Features = key(
        {}, "Your own features, by name. One replaces a built-in column of the same name."
    )
    default_features: bool = key(
        True, "Compute the built-in features. Those of a purchase line or an episode are computed either way."
    )
    feature_models: Texts = key([], "Your dbt models whose columns are features.")
    timeless_tables: Texts = key([], "Tables that never change, which a feature model may therefore read.")
    event_roles: EventRoles = key(
        EventRoles(), "Which of your event types are purchases, returns and so on.", unset="the usual names"
    )
    skip_attributes: Words = key([], "Attributes that get no built-in feature.")
    session_minutes: ZeroOrMore = key(30, "A pause longer than this ends a session.")
    allowance_hours: ZeroOrMore | None = key(
        None,
        "How long to wait for late events before a label counts as known.",
        unset="the 99th percentile of each event type's delays",
    )
    audit_customers: Count = key(100, "How many customers each build's time travel recomputes.")
    audit_cutoffs: Count = key(2, "How many moments each build's time travel goes back to.")
    batch_rows: Count = key(
        2_000_000, "Features and candidates are built in batches of about this many rows, to bound memory."
    )
    max_spine_rows: Count = key(
        300_000_000, "A build is refused if the tasks' snapshots, lines and episodes come to more rows."
    )
    max_features: CountOrZero = key(1500, "A build is refused if it would have more features.")
    max_categories: CountOrZero = key(10_000, "A build is refused if a text attribute has more values.")

    retrain_days: Positive = key(30, "Train again this many days after the last training.")
    retrain: bool = key(False, "Train every task in this build.")
    pin: Annotated[dict[str, Text], named("tasks to model ids, such as {purchase_7d: <model_id>}.")] = key(
        {}, "Tasks, each with the `model_id` to serve. A pinned task is not retrained."
    )
    studies: Annotated[list[Study], spelled(as_list, Study | list[Study])] = key(
        ["backtest"], "The studies to run at each training."
    )
    max_training_rows: Count = key(2_000_000, "Past this, a task trains on a sample of its customers.")
    max_export_rows: CountOrZero = key(
        1_000_000, "The spine, features, labels and snapshots are not exported once the spine has more rows."
    )

    campaigns: Annotated[
        dict[str, Campaign], named("names to campaigns, such as {offer: {task: purchase_7d, top: 100}}.")
    ] = key({}, "The audiences to draw, by name. The first has the first claim on a customer.")
    max_uplift_customers: Count = key(
        100_000, "The most customers that an uplift model learns from. At least 1000."
    )

    expectations: Expectations = key(Expectations(), "Your own checks of the data.", unset="none")
    expectation_rows: Count = key(20_000, "The most rows of one table that expectations look at.")
    stale_hours: Positive | None = key(
        None, "How many hours without any event raise the alert `stale_input`.", unset="from the data"
    )

    _written: dict[str, Any] = PrivateAttr({})
    _is_demo: bool = PrivateAttr(False)

    @field_validator("tasks")
    @classmethod
    def _has_a_task(cls, tasks: dict[str, Task]) -> dict[str, Task]:
        if not tasks:
            raise Problem(" must map at least one name to a task. Leave it unset for the default task.")
        return tasks

    @field_validator("max_uplift_customers")
    @classmethod
    def _is_enough_to_learn_from(cls, count: int) -> int:
        if count < 1000:
            raise Problem(" is too few to learn from. Give 1000 or more.")
        return count

    @classmethod
    def declared(
        cls, vars: Mapping[str, Any], is_demo: bool = False, rendered: Mapping[str, str] | None = None
    ) -> Self:
        """The checked settings of a project, or a `Refusal`.

        `vars` holds what the user set and nothing else, without the prefix and with keys in the order
        written, since `input_version` is a hash of just that. For the same reason a source's `from` and
        `connection` keep any Jinja in them, and `rendered` says what each such text stands for.
        """
        for name, value in vars.items():
            if name not in cls.model_fields:
                valid = ", ".join(PREFIX + each for each in sorted(cls.model_fields))
                near = "".join(
                    f"Did you mean {PREFIX}{each}? "
                    for each in get_close_matches(name, cls.model_fields, 1, 0.8)
                )
                raise Refusal(f"the var '{PREFIX}{name}' is unknown. {near}Valid vars: {valid}.")
            for day in _unquoted_dates(value):
                raise Refusal(
                    f"{PREFIX}{name} holds a date without quotes. Put quotes around {day:%Y-%m-%d}."
                )

        settings = cls.read(_with_demo(vars) if is_demo else vars, PREFIX)._completed(rendered or {})
        settings._written, settings._is_demo = deepcopy(dict(vars)), is_demo
        settings._check_task_names()
        settings._check_source_columns()
        return settings

    def _completed(self, rendered: Mapping[str, str]) -> Self:
        """With what one var's parts take from another: the default task, roles and the time zone."""
        tasks = self.tasks or {"purchase_7d": self._default_task()}
        update: dict[str, Any] = {
            "tasks": {name: task.named(name, self.event_roles) for name, task in tasks.items()}
        }
        for name in CONTRACTS:
            sources = self.sources(name)
            update[name] = [
                _rendered(source, rendered, "origin", "connection").placed(
                    number, len(sources), self.timezone
                )
                for number, source in enumerate(sources, 1)
            ]
        if self.publish:
            update["publish"] = _rendered(self.publish, rendered, *Publish.model_fields)
        return self.model_copy(update=update)

    def _default_task(self) -> Task:
        roles = self.event_roles
        purchase = roles.purchase if "purchase" in roles.model_fields_set else ["purchase"]
        if not purchase:
            raise Refusal(
                "landmark_event_roles.purchase is empty, and the default task predicts purchases. "
                "Name their event types there, or declare landmark_tasks."
            )
        written = {"population": {"has": purchase}, "label": {"event": purchase, "horizon_days": 7}}
        return Task.model_validate(written)

    def _check_task_names(self) -> None:
        for name in self.pin:
            if name not in self.tasks:
                raise Refusal("landmark_pin" + unknown_key(name, self.tasks))
        for expectation in self.expectations.scores:
            if expectation.task is not None and expectation.task not in self.tasks:
                raise Refusal(
                    "A task in landmark_expectations.scores" + unknown_choice(expectation.task, self.tasks)
                )
        for name, campaign in self.campaigns.items():
            place = f"landmark_campaigns.{name}"
            if campaign.task not in self.tasks:
                raise Refusal(f"{place}.task" + unknown_choice(campaign.task, self.tasks))
            campaign.check_against(self.tasks[campaign.task], place)

    def _check_source_columns(self) -> None:
        for name in CONTRACTS:
            valid = self.contract(name).columns | (VERSIONS.columns if name == "attributes" else {})
            for source in self.sources(name):
                for column in source.columns:
                    if column not in valid:
                        raise Refusal(f"{source.var}.columns" + unknown_key(column, valid))

    @property
    def written(self) -> dict[str, Any]:
        """The vars as the user set them."""
        return deepcopy(self._written)

    @property
    def is_demo(self) -> bool:
        return self._is_demo

    def with_defaults(self) -> dict[str, Any]:
        """Every var, as written or else as its default, so that a later release can replay this build."""
        defaults = type(self)().model_dump(mode="json", exclude_unset=False)
        unset = dict.fromkeys([*CONTRACTS, "tasks", "features", "campaigns"])
        unset |= {"event_roles": {}, "expectations": {}}
        demo = {
            name: value for name, value in _demo().items() if name in (*CONTRACTS, "now") and self.is_demo
        }
        return defaults | unset | demo | self.written | {"dataset": self.dataset}

    def sources(self, input: str) -> list[Source]:
        return getattr(self, input)

    def contract(self, input: str) -> Contract:
        """For events, it includes the further columns that tasks and features name."""
        return EVENTS.with_columns(self.named_event_columns) if input == "events" else CONTRACTS[input]

    @property
    def roles(self) -> dict[str, list[str]]:
        return self.event_roles.types()

    @property
    def declared_features(self) -> list[Feature]:
        """One for each column that `landmark_features` makes."""
        return declared_columns(self.features)

    @property
    def named_event_columns(self) -> dict[str, Kind]:
        """The columns beyond the standard ones that the input layer has to keep, and the kind of each."""
        features = [each for each in self.declared_features if isinstance(each, Aggregated)]
        selections = [feature.selection for feature in features]
        for task in self.tasks.values():
            selections += [task.label.outcomes, task.label.unclear_outcomes]
        uses = [(each.column, each.one_of is None) for selection in selections for each in selection.where]
        uses += [(feature.column, AGGREGATES[feature.agg].unit != "value") for feature in features]
        numbers = {column for column, is_numeric in uses if is_numeric}
        further = sorted({column for column, _ in uses} - EVENTS.columns.keys())
        return {column: "number" if column in numbers else "text" for column in further}


def _rendered(declaration: Any, rendered: Mapping[str, str], *names: str) -> Any:
    """With the text that Jinja gives in place of these keys."""
    written = {name: getattr(declaration, name) for name in names}
    for each in written.values():
        if not rendered.get(each, "unrendered").strip():
            raise Refusal(f"{each} gives an empty name in the project's vars. Set what it reads.")
    return declaration.model_copy(
        update={name: rendered[each] for name, each in written.items() if each in rendered}
    )


def _demo() -> dict[str, Any]:
    return yaml.safe_load(files("landmark.plan").joinpath("demo.yml").read_text(encoding="utf-8"))


def _with_demo(vars: Mapping[str, Any]) -> dict[str, Any]:
    """The demo's vars under the user's. Null switches one of its optional inputs, or its clock, off."""
    demo = _demo()
    if vars.get("tasks") is not None:
        del demo["campaigns"]  # They name the demo's tasks.
    kept = ("events", "tasks", "features", "campaigns")
    own = {name: value for name, value in vars.items() if value is not None or name not in kept}
    # Simulated scores must not enter a real dataset's history, whatever the var says.
    return demo | own | {"dataset": "demo"}


def _unquoted_dates(value: Any) -> Iterator[date]:
    """YAML turns an unquoted date into an object, which no JSON can hold."""
    if isinstance(value, date):
        yield value
    elif isinstance(value, Mapping | list):
        for each in [*value, *value.values()] if isinstance(value, Mapping) else value:
            yield from _unquoted_dates(each)
