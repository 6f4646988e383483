"""Whether the inputs as a whole can give a right result, and what the user should know about them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
import pyarrow as pa

from landmark.plan.features import EventFeature
from landmark.plan.names import named_event_types
from landmark.plan.profile import read_profile, rows_of, usable
from landmark.plan.settings import Settings
from landmark.plan.sources import InputPlan, SourcePlan

# Rules that leave a row out through no fault of the data. Such rows stop a build only if no others are left.
ORDINARY_RULES = ("no_customer", "negative", "future", "retraction", "placeholder", "doubled")
# So few faulty rows never stop a build, since in a small input they would be a large share.
TOLERATED_FAULTS = 10

# Deletions are the exception. A filter that withdraws more than this is picking one stage of a row's life.
MAX_WITHDRAWN_SHARE = 0.2

LATE = pd.Timedelta(days=28)
LOAD_DAYS = 7
BACKFILL_MIN_ROWS = 20

_TIME_REMEDY = (
    "Say how times are written with `time_format` beside `from`: epoch_seconds, epoch_milliseconds, "
    'epoch_microseconds, excel_days, day_first, month_first or a pattern such as "%d/%m/%y %H:%M".'
)
REMEDIES = {
    "unreadable_time": _TIME_REMEDY,
    "impossible_time": _TIME_REMEDY,
    "not_finite": "Correct the values, or set `decimal_separator` beside `from`.",
    "lost_digits": "A spreadsheet or a float column rounded these ids. Export them again as text.",
    "arrived_early": "Check that both times are in the same zone and equally precise.",
    "undecided": "A cell that the filter reads is empty. Say what that means: "
    'where: "coalesce(<your condition>, true)" keeps such rows, and false leaves them out.',
    "contested": "Map `available_at` to the time of each version, so that the last one decides.",
    "retraction": "Each withdraws what it is a version of. To keep the earlier version, filter the rows in a model, "
    "and not with `where`.",
    "placeholder": "If the id is a real one, list it under `real_ids` beside `from`.",
    "negative": "Give refunds an event type of their own, or map `value` so that purchases are positive.",
}
_GENERAL_REMEDY = "Correct the data or its `columns`, or leave such rows out with `where`."


@dataclass(frozen=True)
class Finding:
    """An `error` stops a build, a `warning` is an alert, and a `note` is only printed.

    `kind` and `subject` identify an alert from night to night, so they hold no figure. None of it names a customer.
    """

    kind: str
    severity: Literal["error", "warning", "note"]
    subject: str
    message: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}"


@dataclass
class Verdict:
    """What is said about the inputs. `problems` stop a build, and the rest do not."""

    problems: list[str] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    notes: list[Finding] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if finding.severity == "error":
                self.problems.append(str(finding))
            else:
                (self.warnings if finding.severity == "warning" else self.notes).append(finding)


def yaml_list(texts: Iterable[str]) -> str:
    """For a line that the user can paste."""
    return json.dumps(list(texts), ensure_ascii=False)


def judge_inputs(plans: Sequence[InputPlan], profile: pd.DataFrame | pa.Table, settings: Settings) -> Verdict:
    """Judge each source by the rows that it would lose and by when they arrived, and then the event types."""
    profile = read_profile(profile)
    sources = [source for plan in plans for source in plan.sources]
    verdict = Verdict()
    if not any(source.input == "events" for source in sources):
        verdict.problems.append(
            "landmark_events is not set. Give it the name of a model or seed, or the path of a .parquet or .csv file."
        )
    for source in sources:
        rows = rows_of(profile, source)
        if not rows.empty:
            _judge_exclusions(verdict, source, rows, settings.max_excluded_share)
            _judge_retractions(verdict, source, rows, settings.max_excluded_share)
        elif source.input == "events" and source.where and (profile.input == "events").any():
            # Such as the refunds of a shop that has had none yet.
            message = f"{source.place} has no rows that pass its `where`."
            verdict.add(
                [
                    Finding(
                        "empty_source",
                        "warning",
                        source.var,
                        message,
                        "Correct the filter, or remove the source until it has rows.",
                    )
                ]
            )
        elif source.input == "events":
            remedy = (
                " that pass its `where`. Correct the filter."
                if source.where
                else ". Load it, or name another source."
            )
            verdict.problems.append(f"{source.place} has no rows{remedy}")
        if source.input in ("events", "episodes"):
            _judge_backfill(verdict, source, usable(rows))
    # A type may be absent only because its source cannot be used.
    if not verdict.problems:
        verdict.problems += _event_type_problems(
            profile, settings.max_event_types, named_event_types(settings)
        )
        verdict.warnings += _unsupplied_columns(plans, settings)
    return verdict


def _unsupplied_columns(plans: Sequence[InputPlan], settings: Settings) -> list[Finding]:
    """A standard column that no source has is empty, which leaves a feature of it with nothing to say."""
    supplied = {name for plan in plans if plan.input == "events" for name in plan.kinds} | {"event_type"}
    return [
        Finding(
            "unsupplied_column",
            "warning",
            f"{name}, {column}",
            f"landmark_features.{name} reads the column {column}, which no source of events has, so it is always empty.",
            "Map the column under `columns`, or name another.",
        )
        for name, feature in settings.features.items()
        if isinstance(feature, EventFeature)
        for column in sorted(
            {*feature.where, *[feature.column] * ("column" in feature.model_fields_set)} - supplied
        )
    ]


def _judge_exclusions(verdict: Verdict, source: SourcePlan, rows: pd.DataFrame, max_share: float) -> None:
    reasons = (
        rows.assign(arrived_count=rows.row_count.where(rows.is_arrived, 0))
        .groupby(["rule", "reason"], as_index=False)
        .agg({"row_count": "sum", "arrived_count": "sum"})
        .sort_values(["row_count", "reason"], ascending=[False, True])
    )
    excluded = reasons[reasons.arrived_count > 0]
    faults = excluded[~excluded.rule.isin(ORDINARY_RULES)]
    total = rows.row_count.sum()
    is_unusable = usable(rows).empty

    # Rows that arrive after now are not read, so they count only where they are the cause.
    lost = reasons.assign(arrived_count=reasons.row_count) if is_unusable and excluded.empty else excluded
    parts = "; ".join(f"{each.arrived_count:,} {each.reason}" for each in lost.itertuples())
    account = f"{lost.arrived_count.sum():,} of {total:,} rows ({parts})"

    if is_unusable or faults.arrived_count.sum() > max(TOLERATED_FAULTS, max_share * total):
        worst = (reasons if faults.empty else faults).iloc[0]
        examples = rows.example_row[rows.reason == worst.reason].dropna()
        sentences = [
            f"{source.place} cannot be used: it would lose {account}.",
            "" if examples.empty else f"For example: {examples.min()}.",
            REMEDIES.get(worst.rule, _GENERAL_REMEDY),
            "A build lists the rows in landmark__excluded_rows.",
            ""
            if is_unusable
            else f"To go on without them, raise landmark_max_excluded_share, now {max_share}.",
        ]
        verdict.problems.append(" ".join(filter(None, sentences)))
    elif not excluded.empty:
        verdict.left_out.append(
            f"{source.place}: left out {account}. A build lists them in landmark__excluded_rows."
        )


def _judge_retractions(verdict: Verdict, source: SourcePlan, rows: pd.DataFrame, max_share: float) -> None:
    withdrawn, kept = rows.row_count[rows.rule == "retraction"].sum(), usable(rows).row_count.sum()
    if (
        withdrawn > max(TOLERATED_FAULTS, max(MAX_WITHDRAWN_SHARE, max_share) * kept)
        and kept
        and max_share < 1
    ):
        remedy = (
            "If its rows are stages, such as paid and then shipped, set event_id: null under `columns`."
            if source.input == "events"
            else "Let `where` pass every stage of an episode, its end included."
        )
        verdict.problems.append(
            f"{source.place}: {withdrawn:,} later versions fail `where`, and each withdraws what one of its {kept:,} "
            f"usable rows said. {remedy} If so many are really deleted, raise landmark_max_excluded_share above "
            f"{min(withdrawn / kept, 0.99):.2f}."
        )


def _judge_backfill(verdict: Verdict, source: SourcePlan, rows: pd.DataFrame) -> None:
    """A history loaded in one go was not visible before its load, so every earlier snapshot would be empty."""
    total = rows.row_count.sum()
    late = rows[rows.arrival_day - rows.event_day > LATE]
    if source.backfilled_until:
        # Corrections within a declared backfill keep their own arrival, and are no second load.
        late = late[late.arrival_day >= pd.Timestamp(source.backfilled_until.date())]
    if total < BACKFILL_MIN_ROWS or late.empty:
        return

    busiest = late.groupby("arrival_day").row_count.sum().nlargest(LOAD_DAYS)
    load = busiest[busiest >= busiest.max() / 10]
    last_day = load.index.max()
    if load.sum() * 2 <= total or (last_day - load.index.min()).days > LOAD_DAYS:
        return
    is_live_since = rows.arrival_day.max() - last_day >= LATE
    finding = Finding(
        "backfilled_source",
        "warning" if is_live_since else "error",
        source.var,
        f"{source.place} looks backfilled: {load.sum():,} of {total:,} rows have an available_at around "
        f"{last_day:%Y-%m-%d}, long after they happened, so no earlier snapshot can see them.",
        "To count them as known when they happened, set "
        f'backfilled_until: "{last_day + pd.Timedelta(days=1):%Y-%m-%d}" beside `from`.',
    )
    verdict.add([finding])


def _event_type_problems(profile: pd.DataFrame, limit: int, named: Mapping[str, str]) -> list[str]:
    counts = usable(profile[profile.input == "events"]).groupby("row_type").row_count.sum()
    types = list(counts.sort_values(ascending=False, kind="stable").index)
    if len(types) > limit:
        return [
            f"landmark_events has {len(types):,} event types, and the limit is {limit}. Map event_type to a "
            "coarser column, keep fewer with `where`, or raise landmark_max_event_types."
        ]
    return [
        f"{place} names the event type '{name}', which landmark_events lacks. It has: {', '.join(types[:30])}. "
        "Name one of those, or set the type with `event_type` in the mapping of landmark_events."
        + (
            " If one of them is a purchase, set landmark_event_roles: {purchase: [<type>]}."
            if name == "purchase"
            else ""
        )
        for name, place in named.items()
        if name not in types
    ]
