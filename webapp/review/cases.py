"""Opening cases, locking them, and filing evidence in them."""

from collections.abc import Collection, Sequence
from math import prod

from django.db import transaction

from crowd.errors import Refused
from crowd.models import Participant
from stories.models import Story
from stories.services import set_story_status
from webapp.review.evidence.signs import Sign
from webapp.review.models import Case


def case_of(subject: Story | Participant) -> Case:
    field = "story" if isinstance(subject, Story) else "participant"
    excluded = status_of(subject) == "excluded"
    state = Case.State.EXCLUDED if excluded else Case.State.UNFLAGGED
    defaults = {"study_id": subject.study_id, "state": state}
    return Case.objects.get_or_create(defaults=defaults, **{field: subject})[0]


def case_to_review(subject: Story | Participant) -> Case:
    """Anything can be reviewed, flagged or not, until it is withdrawn."""
    if is_withdrawn(subject):
        raise Refused(f"{subject} has been withdrawn, and cannot be reviewed.", reason="withdrawn")
    return case_of(subject)


def status_of(subject: Story | Participant) -> str:
    return subject.status if isinstance(subject, Story) else subject.standing


def is_withdrawn(subject: Story | Participant) -> bool:
    writer = subject.writer if isinstance(subject, Story) else None
    return status_of(subject) == "withdrawn" or (writer is not None and is_withdrawn(writer))


def lock_cases(ids: Collection[int]) -> list[Case]:
    """Lock the cases, then their participants, then their stories, and read them afresh."""
    cases = Case.objects.filter(pk__in=ids)
    for rows in (
        cases,
        Participant.objects.filter(pk__in=cases.values("participant")),
        Story.objects.filter(pk__in=cases.values("story")),
    ):
        list(rows.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    return list(cases.select_related("participant", "story__writer").order_by("pk"))


@transaction.atomic
def file_evidence(*, subject: Story | Participant, signs: Sequence[Sign]) -> None:
    """Only a sign that is new opens or reopens the case, or holds its story back."""
    if not signs:
        return
    [case] = lock_cases([case_of(subject).pk])
    new = [sign for sign in signs if _store(case, sign)]
    if new:
        case.version += 1
        if case.state != Case.State.EXCLUDED:
            case.state = Case.State.OPEN
    story = case.story
    if story and story.status == Story.Status.ACTIVE and any(sign.holds for sign in new):
        set_story_status(story_id=story.pk, status=Story.Status.REPORTED)
    weigh(case)


def weigh(case: Case) -> None:
    """Save the case with its severity, to which every finding adds."""
    case.severity = 1 - prod(1 - finding.weight for finding in case.findings.all())
    case.save()


def _store(case: Case, sign: Sign) -> bool:
    values = {"weight": sign.weight, "summary": sign.summary, "holds": sign.holds}
    return case.findings.update_or_create(defaults=values, kind=sign.kind, source=sign.source)[1]
