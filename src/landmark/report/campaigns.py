"""Each campaign from the night it is drawn: whom it took, when its results are due, and what it changed."""

from dataclasses import dataclass, field
from datetime import datetime

from landmark.engines.warehouse import Warehouse
from landmark.plan.campaigns import Campaign
from landmark.plan.settings import Settings
from landmark.plan.tasks import Task
from landmark.plan.wording import Wording, counted
from landmark.report.content import Row
from landmark.report.formats import amount, day, percent

# Only a customer's first assignment is measured.
_DRAWS = """
    with drawn as (
        select campaign_id, task, as_of, arm, round_at, assigned_at, is_entry from {past_assignments} as past
        union all
        select fresh.campaign_id, fresh.task, fresh.as_of, fresh.arm, fresh.round_at, fresh.assigned_at, past.owner_id is null
        from {new_assignments} as fresh
        left join (select distinct campaign_id, owner_id from {past_assignments} as past) as past
            on fresh.campaign_id = past.campaign_id and fresh.customer_id = past.owner_id
        where $is_published
    ),
    dated as (
        select
            drawn.*,
            drawn.round_at = max(drawn.round_at) over (partition by drawn.campaign_id) as is_latest,
            case when drawn.is_entry and windows.matured_at is null then windows.label_end end as due_at
        from drawn
        left join {label_windows} as windows on drawn.task = windows.task and drawn.as_of = windows.as_of
    )
    select
        campaign_id,
        count(distinct round_at) as round_count,
        min(assigned_at) as first_drawn_at,
        max(assigned_at) as last_drawn_at,
        count(case when is_latest and arm = 'treatment' then 1 end) as treated_count,
        count(case when is_latest and arm = 'holdout' then 1 end) as held_count,
        count(case when is_entry then 1 end) as customer_count,
        count(due_at) as pending_count,
        min(due_at) as first_due_at,
        max(due_at) as last_due_at
    from dated
    group by campaign_id
"""
_ORDERS = {
    "score": "highest score first",
    "uplift": "those whom a contact moves most first, once that is known",
    "random": "at random",
}


@dataclass(frozen=True)
class Draws:
    """`treated_count` and `held_count` are of the latest round."""

    round_count: int
    first_drawn_at: datetime
    last_drawn_at: datetime
    treated_count: int
    held_count: int
    customer_count: int
    pending_count: int
    first_due_at: datetime | None
    last_due_at: datetime | None


@dataclass(frozen=True)
class CampaignResults:
    """`bands` are its rows of `landmark__campaign_results`, with all customers first."""

    name: str
    declared: Campaign
    task: Task
    draws: Draws | None = None
    bands: list[Row] = field(default_factory=list)
    qini: list[Row] = field(default_factory=list)
    uplift_message: str = ""

    @property
    def whom(self) -> str:
        declared = self.declared
        limits = [
            f"up to {declared.top:,} a round" if declared.top else "",
            f"at most {declared.max_contacts:,} contacts within its budget" if declared.budget else "",
            f"scores from {self.figure(declared.min_score)}" if declared.min_score is not None else "",
            f"scores under {self.figure(declared.max_score)}" if declared.max_score is not None else "",
            f"aimed at {declared.aim_at}" if declared.aim_at else "",
            "only with consent" if declared.consent else "",
        ]
        return f"It draws from {self.task.name}: {', '.join(filter(None, [_ORDERS[declared.rank_by], *limits]))}."

    @property
    def drawn(self) -> str:
        if not (draws := self.draws):
            return ""
        arms = f"{draws.treated_count:,} to contact, and {draws.held_count:,} to hold out for comparison"
        latest = f"On {day(draws.last_drawn_at)} it drew {arms}."
        if draws.round_count == 1:
            return latest
        rounds = f"Its {draws.round_count:,} rounds since {day(draws.first_drawn_at)}"
        return f"{latest} {rounds} have drawn {counted(draws.customer_count, 'customer')}."

    @property
    def verdict(self) -> tuple[str, str, str]:
        """Its level, as in `Advice`, a heading and the reason."""
        if not (draws := self.draws):
            return (
                "wait",
                "Nobody drawn",
                "It has drawn nobody yet. Its task has no scores, or its rules leave nobody.",
            )
        whole = self.bands[0] if self.bands else {}
        if not self.declared.holdout and not whole.get("holdout_count"):
            return "wait", "Not measured", "Nobody is held out, so its effect cannot be measured."
        if whole.get("effect_lower") is None:
            if draws.first_due_at:
                return (
                    "wait",
                    "Results to come",
                    f"Results are due once the data for {day(draws.first_due_at)} is in.",
                )
            return (
                "wait",
                "Too few to tell",
                "Too few customers in one of the two groups have an outcome to compare them.",
            )
        wanted = 1 if self.declared.goal_for(self.task) == "raise" else -1
        level, heading = "care", "No clear effect"
        if whole["effect_lower"] * whole["effect_upper"] > 0:
            level, heading = (
                ("use", "It worked") if wanted * whole["effect"] > 0 else ("stop", "It backfired")
            )
        reason = self._comparison(whole) + (" That could be chance." if level == "care" else "")
        if draws.last_due_at:
            reason += f" Outcomes for {draws.pending_count:,} more are due by {day(draws.last_due_at)}, and may change this."
        return level, heading, reason

    def figure(self, value: float | None) -> str:
        return "\N{EN DASH}" if value is None else (percent if self.task.is_binary else amount)(value)

    def change(self, value: float) -> str:
        """In percentage points, or in the amount's own unit."""
        return f"{100 * value:+z.1f}" if self.task.is_binary else f"{value:+z,.2f}"

    def _comparison(self, whole: Row) -> str:
        words = Wording(self.task)
        treated, held = (
            f"the {whole['treatment_count']:,} contacted",
            f"the {whole['holdout_count']:,} held out",
        )
        interval = (
            f"likely between {self.change(whole['effect_lower'])} and {self.change(whole['effect_upper'])}"
        )
        if self.task.is_binary:
            return (
                f"Of {treated}, {whole['treatment_rate']:.1%} went on to {words.verb}, against {whole['holdout_rate']:.1%} of "
                f"{held}: {self.change(whole['effect'])} percentage points, {interval}."
            )
        return (
            f"For {treated}, {words.amount} came to {amount(whole['treatment_rate'])} each, against "
            f"{amount(whole['holdout_rate'])} for {held}: {self.change(whole['effect'])} each, {interval}."
        )


def read_campaigns(warehouse: Warehouse, settings: Settings, is_published: bool) -> list[CampaignResults]:
    """Those that are declared. Tonight's draw counts only if it is going to be published."""
    if not settings.campaigns:
        return []
    draws = {
        row.pop("campaign_id"): Draws(**row) for row in warehouse.rows(_DRAWS, is_published=is_published)
    }
    bands = warehouse.rows("select * from {campaign_results} as results order by band_no")
    qini = warehouse.rows("select * from {qini} as qini order by targeted_share")
    messages = {
        row["campaign_id"]: row["message"]
        for row in warehouse.rows("select campaign_id, message from {uplift_models} as models")
    }
    return [
        CampaignResults(
            name,
            declared,
            settings.tasks[declared.task],
            draws.get(name),
            [row for row in bands if (row["campaign_id"], row["task"]) == (name, declared.task)],
            [row for row in qini if row["campaign_id"] == name],
            messages.get(name, ""),
        )
        for name, declared in settings.campaigns.items()
    ]
