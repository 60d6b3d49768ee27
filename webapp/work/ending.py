"""When an assignment is over, and how it ended. That depends on the task, so it is decided here."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from crowd.assignments import end_assignment
from crowd.models import Assignment, Participant, Role, Study, Submission
from crowd.uptime import has_served_for
from game.models import Player
from game.selectors import player_of
from game.services import dismiss
from stories.selectors import may_write, open_draft

Status, Standing = Assignment.Status, Participant.Standing


def conclude(assignment: Assignment) -> Assignment:
    """End the assignment if its task says that it is over, and give it as it then is."""
    if outcome := assignment.is_active and _outcome(assignment):
        return end_assignment(assignment_id=assignment.pk, status=outcome)
    return assignment


def cut_short(assignment: Assignment, status: str) -> None:
    """End it now. What is finished is paid, and a partner carries on."""
    plays = assignment.role == Role.PLAY
    if plays:
        dismiss(player_id=assignment.participant_id)
    assignment.refresh_from_db()
    completed = _outcome(assignment) == Status.COMPLETED
    end_assignment(assignment_id=assignment.pk, status=Status.COMPLETED if completed else status)
    if plays:  # in case they joined the game just then
        dismiss(player_id=assignment.participant_id)


def end_what_is_over(study: Study) -> None:
    """For those who never reach the finish page. Volunteers may come back at any time."""
    at_work = study.assignments.filter(role__in=Role.values, status=Status.ACTIVE)
    at_work = at_work.select_related("participant__study")
    absence = timedelta(seconds=study.absence_seconds)
    gone = timezone.now() - absence
    in_game = Q(player__phase__in=[Player.Phase.WAITING, Player.Phase.PLAYING])
    for assignment in at_work.filter(player__phase=Player.Phase.FINISHED):
        conclude(assignment)
    endings = [
        (Status.STOPPED, Q(participant__standing=Standing.EXCLUDED)),
        (Status.LEFT, Q(submission__in=[Submission.RETURNED, Submission.REJECTED])),
    ]
    if has_served_for(absence):
        endings.append((Status.ABSENT, Q(seen_at__lt=gone, posting__isnull=False) & ~in_game))
    for status, is_over in endings:
        for assignment in at_work.filter(is_over):
            cut_short(assignment, status)


def _outcome(assignment: Assignment) -> str:
    if assignment.stories_done >= assignment.terms.stories:
        return Status.COMPLETED
    if assignment.role == Role.PLAY:
        player = player_of.first(assignment.participant_id)
        if player is None or player.phase != Player.Phase.FINISHED:
            return ""
        return Status.LEFT if player.left_early else Status.COMPLETED
    writer = assignment.participant
    recruited = assignment.posting_id is not None and assignment.qualified
    ran_out = recruited and not (open_draft(writer) or may_write(writer))
    return Status.COMPLETED if ran_out else ""
