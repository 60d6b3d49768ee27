"""A pilot's results against the limits that were set for it, and how it was run."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Count

from crowd.models import Study
from crowd.money.amounts import major
from webapp.dashboard.estimates import Estimate, proportion
from webapp.dashboard.forecast import Forecast
from webapp.dashboard.measures import measures_of
from webapp.dashboard.models import PilotLimits
from webapp.dashboard.overview import Dashboard, dashboard_for, forecast_for, shows_money
from webapp.stafflog import log_action

GO, NO_GO, UNCLEAR = "go", "no-go", "unclear"
MONEY_LIMITS = ["most_cost", "least_hourly_pay"]
LIMITS = [*MONEY_LIMITS, "least_accuracy", "most_hidden_accuracy", "most_drop_out", "most_waiting"]
AMOUNTS = ["hourly_pay", "bonus", "hard_bonus"]
WORDING = ["title", "contact", "writing_instructions", "playing_instructions", "debrief"]
RULES = [
    *("recruiter", "qualification", "stories_per_writer", "min_words", "max_words"),
    *("stories_per_game", "max_story_words", "recheck_share", "check_share", "hidden_share"),
    "screen_players",
]


@dataclass(frozen=True)
class Criterion:
    """Go or no-go only if the whole interval lies on one side of the limit."""

    name: str
    label: str
    is_money: bool
    at_most: bool
    limit: float
    measured: Estimate | None
    verdict: str


@dataclass(frozen=True)
class ProtocolVersion:
    version: int
    consent_version: int
    since: datetime
    people: int
    settings: dict[str, str]  # in the first version the main ones, and then those that changed


@dataclass(frozen=True)
class PilotReport:
    verdict: str | None
    criteria: list[Criterion]
    limits_set_at: datetime | None
    people_before_limits: int
    projection: Forecast
    results: Dashboard
    protocols: list[ProtocolVersion]


def limits_of(study: Study) -> PilotLimits:
    return PilotLimits.objects.filter(study=study).first() or PilotLimits(study=study)


@transaction.atomic
def set_limits(*, request: Any, limits: PilotLimits) -> None:
    """Saving the same limits again keeps the date on which they were set."""
    before, names = limits_of(limits.study), ["full_stories", *LIMITS]
    pairs = {name: (getattr(before, name), getattr(limits, name)) for name in names}
    if changes := [f"{name} {old} → {new}" for name, (old, new) in pairs.items() if old != new]:
        limits.people_before = limits.study.participants.count()
        limits.save()
        log_action(request, limits.study, f"Pilot limits: {', '.join(changes)}.")


def pilot_report(study: Study, user: Any) -> PilotReport:
    limits, results = limits_of(study), dashboard_for(study, user)
    projection = forecast_for(study, user, stories=limits.full_stories)
    measured = _measured(study, results, projection)
    criteria = [
        _judge(name, label, limit, estimate)
        for name, (label, estimate) in measured.items()
        if (limit := getattr(limits, name)) is not None
        and (results.money or name not in MONEY_LIMITS)
    ]
    verdicts = {criterion.verdict for criterion in criteria}
    return PilotReport(
        verdict=next((worst for worst in (NO_GO, UNCLEAR, GO) if worst in verdicts), None),
        criteria=criteria,
        limits_set_at=limits.set_at,
        people_before_limits=limits.people_before,
        projection=projection,
        results=results,
        protocols=list(_protocols(study, with_money=shows_money(study, user))),
    )


def _measured(
    study: Study, results: Dashboard, projection: Forecast
) -> dict[str, tuple[str, Estimate | None]]:
    right = {success.mode: success.right for success in results.success}
    ended = sum(funnel.consented - funnel.at_work for funnel in results.funnels)
    lost = ended - sum(funnel.finished for funnel in results.funnels)
    rates = [pay.median for pay in results.money.hourly_pay] if results.money else []
    cost = Estimate(*astuple(projection.cost)) if projection.cost else None
    pay = Estimate(*[min(rates)] * 3) if rates else None
    return {
        "most_cost": (f"Cost of {projection.stories:,} stories", cost),
        "least_hourly_pay": ("Median hourly pay, in the role that earns less", pay),
        "least_accuracy": ("Strangers' guesses right, on random rechecks", right.get("sample")),
        "most_hidden_accuracy": ("Guesses right without the story", right.get("hidden")),
        "most_drop_out": ("People who do not finish", proportion(lost, ended) if ended else None),
        "most_waiting": ("Players' time spent waiting", measures_of(study).waiting),
    }


def _judge(name: str, label: str, limit: float, measured: Estimate | None) -> Criterion:
    is_money, at_most = name in MONEY_LIMITS, name.startswith("most")
    limit = limit if is_money else limit / 100
    ends = (measured.low, measured.high) if measured else ()
    within = {end <= limit if at_most else end >= limit for end in ends}
    verdict = UNCLEAR if len(within) != 1 else GO if True in within else NO_GO
    return Criterion(name, label, is_money, at_most, limit, measured, verdict)


def _protocols(study: Study, *, with_money: bool) -> Iterator[ProtocolVersion]:
    under = study.assignments.values_list("protocol_version")
    people = dict(under.annotate(Count("participant", distinct=True)))
    pay = ["currency", *AMOUNTS, "intro_minutes", "writing_minutes", "playing_minutes"]
    names, before = RULES + pay * with_money, None
    # Drafts that nobody worked under are no part of how the data was collected.
    used = study.protocols.filter(version__in=[*people, study.protocol_version])
    for protocol in used.order_by("version"):
        now = {name: value.removesuffix(".0") for name, value in protocol.settings.items()}
        changed = [n for n in names + WORDING if before.get(n) != now.get(n)] if before else names
        shown = dict(_setting(name, now.get(name, "")) for name in changed)
        version, before = protocol.version, now
        yield ProtocolVersion(
            version, protocol.consent_version, protocol.created_at, people.get(version, 0), shown
        )


def _setting(name: str, value: str) -> tuple[str, str]:
    if name in AMOUNTS:
        value = str(major(int(value or 0)))  # a protocol may be older than the setting
    value = "reworded" if name in WORDING else {"True": "yes", "False": "no"}.get(value, value)
    return name.replace("_", " "), value
