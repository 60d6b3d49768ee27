"""Keeping and excluding, and undoing either. None of it touches pay."""

from collections.abc import Mapping
from functools import partial
from typing import TypedDict

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Participant
from game.quality import apply_standing
from stories.models import Story
from stories.services import set_story_status
from webapp.review.cases import case_of, is_withdrawn, lock_cases, status_of
from webapp.review.models import Case, Decision
from webapp.review.reasons import default_reason

OUT = "excluded"  # a case's state, a story's status and a participant's standing


class Position(TypedDict):
    """Where a case stands: all that a decision changes, and how much evidence there was."""

    state: str
    status: str
    reason: str
    decision: int | None
    findings: int


@transaction.atomic
def decide(*, versions: Mapping[int, int], verdict: str, reason: str, by: User) -> Decision:
    """Decide all the cases or none. `versions` maps each id to the version that was reviewed."""
    written = Story.objects.filter(writer__case__in=list(versions))
    cases = lock_cases({*versions, *(case_of(story).pk for story in written)})
    if missing := set(versions) - {case.pk for case in cases}:
        raise Refused(f"There is no case {min(missing)}.", reason="no_case")
    decision = Decision.objects.create(verdict=verdict, made_by=by)
    chosen = [case for case in cases if case.pk in versions]
    for case in sorted(chosen, key=lambda case: case.story is not None):  # writers first
        _require_unchanged(case, is_same=case.version == versions[case.pk])
        _move(decision, case, _outcome(case, decision, reason))
        for other in cases:
            by_them = case.participant and other.story and other.story.writer == case.participant
            if by_them and other.pk not in versions and not is_withdrawn(other.subject):
                _follow_writer(decision, other, writers=case)
    decision.save()
    return decision


@transaction.atomic
def undo(*, decision_id: int) -> Decision:
    decision = Decision.objects.select_for_update(no_key=True).get(pk=decision_id)
    if decision.undone_at:
        raise Refused("That decision has already been undone.", reason="undone")
    cases = lock_cases([int(pk) for pk in decision.changes])
    for case in sorted(cases, key=lambda case: case.story is not None):
        change = decision.changes[str(case.pk)]
        _require_unchanged(case, is_same=_position(case) == change["after"])
        _put(case, change["before"])
    decision.undone_at = timezone.now()
    decision.save()
    return decision


def _require_unchanged(case: Case, *, is_same: bool) -> None:
    if is_withdrawn(case.subject):
        raise Refused(f"Nothing was changed: {case} has been withdrawn.", reason="withdrawn")
    if not is_same:
        cause = "has new evidence or another decision"
        raise Refused(f"Nothing was changed: {case} {cause}. Look again.", reason="changed")


def _position(case: Case) -> Position:
    return Position(
        state=case.state,
        status=status_of(case.subject),
        reason=case.reason,
        decision=case.decision_id,
        findings=case.findings.count(),
    )


def _outcome(case: Case, decision: Decision, reason: str) -> Position:
    position = _position(case)
    position["decision"] = decision.pk
    if decision.verdict == Decision.Verdict.EXCLUDE:
        return position | {"state": OUT, "status": OUT, "reason": reason or default_reason(case)}
    status = Story.Status.ACTIVE if case.story else Participant.Standing.TRUSTED
    return position | {"state": Case.State.KEPT, "status": status, "reason": ""}


def _follow_writer(decision: Decision, case: Case, *, writers: Case) -> None:
    """Stories go out with their writer, and come back with them unless excluded on their own."""
    change = case.decision.changes[str(case.pk)] if case.decision else {}
    went_with_writer = change.get("with_writer", False)
    if decision.verdict == Decision.Verdict.EXCLUDE:
        if status_of(case.subject) != OUT:
            _move(decision, case, _outcome(case, decision, writers.reason), with_writer=True)
    elif case.state == OUT and went_with_writer:
        back: Position = change["before"]
        if case.findings.count() > back["findings"]:
            back = back | {"state": Case.State.OPEN, "status": Story.Status.REPORTED}
        _move(decision, case, back)


def _move(decision: Decision, case: Case, to: Position, *, with_writer: bool = False) -> None:
    before = _position(case)
    _put(case, to)
    change = {"before": before, "after": _position(case), "with_writer": with_writer}
    decision.changes[str(case.pk)] = change


def _put(case: Case, to: Position) -> None:
    if story := case.story:
        excluded = Participant.objects.filter(stories=story, standing=OUT)
        if to["status"] == Story.Status.ACTIVE and excluded.exists():
            message = f"Nothing was changed: the writer of {case} is excluded. Keep them first."
            raise Refused(message, reason="writer_excluded")
        story.status = to["status"]
        set_story_status(story_id=story.pk, status=story.status)
    elif participant := case.participant:
        participant.standing = to["status"]
        participant.save(update_fields=["standing"])
        # It locks players and stories in the game's order, so it waits until ours are let go.
        transaction.on_commit(partial(apply_standing, participant))
    case.state, case.reason, case.decision_id = to["state"], to["reason"], to["decision"]
    case.version += 1
    case.save()
