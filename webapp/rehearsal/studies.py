"""The study that a rehearsal runs in."""

from typing import Any

from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Origin, Source, Study
from crowd.services import ensure_study, save_study
from stories.models import Draft
from stories.selectors import tally_of
from webapp.rehearsal.plan import Plan

AMPLE_BUDGET = 50_000_000


def prepare_study(slug: str, plan: Plan) -> Study:
    """A new study gets waits in proportion to the bots' pace; one made beforehand keeps its own."""
    known = Study.objects.filter(slug=slug).values_list("recruiter", flat=True).first()
    _check_options(plan, recruiter=plan.recruiter or known or Source.OPEN)
    study = ensure_study(slug=slug, origin=Origin.BOT, **_waits(plan))
    if not study.admits:
        raise Refused(f"The study {slug!r} is {study.status}.")
    if plan.recruiter not in (None, study.recruiter):
        study.recruiter, study.budget = plan.recruiter, study.budget or AMPLE_BUDGET
    if plan.budget is not None:
        study.budget = plan.budget
    if study.is_recruited:
        study.contact = study.contact or "Nobody: this is a rehearsal."
    study.target_stories = tally_of(study).stories + plan.stories
    study.screen_players &= not plan.blind  # or every bot would be flagged
    save_study(study=study)
    # Drafts that an interrupted rehearsal left would hold places that these writers need.
    Draft.objects.filter(writer__study=study, story=None).update(held_until=timezone.now())
    return study


def _check_options(plan: Plan, recruiter: str) -> None:
    if (plan.faults or plan.pay) and recruiter != Source.STAND_IN:
        raise Refused("--faults and --pay need the stand-in: add --recruiter stand_in.")
    if plan.budget is not None and recruiter == Source.OPEN:
        raise Refused("An open link pays nobody. For --budget, add --recruiter stand_in.")


def _waits(plan: Plan) -> dict[str, Any]:
    return {
        "lobby_seconds": min(600, max(1, round(plan.think))),
        "patience_seconds": min(600, max(3, round(3 * plan.think))),
        "turn_seconds": min(3600, max(10, round(15 * plan.think))),
        "absence_seconds": plan.absence_seconds,
    }
