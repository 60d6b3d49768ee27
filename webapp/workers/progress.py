"""The workers' pages that span both tasks: where to go, how to stop, and the way out."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowd.models import Assignment, Participant, Role
from crowd.recruiters.choice import recruiter_of
from crowd.views import finish_url, worker_page
from game.queues import work_remains
from game.selectors import player_of, player_record
from stories.selectors import may_write, open_draft
from webapp.work.ending import conclude, cut_short


@worker_page
def home(request: HttpRequest, participant: Participant) -> HttpResponse:
    if participant.study.is_recruited:
        return redirect("finish", participant.study.link_key)
    return render(request, "workers/home.html", _standing(participant, _up_to_date(participant)))


@worker_page
def finish(request: HttpRequest, participant: Participant) -> HttpResponse:
    study, own = participant.study, _up_to_date(participant)
    if study.is_recruited:
        own = _asked_for(request, own)
        if unfinished := _at_work(own):
            return redirect(unfinished.role, study.link_key)
    standing = _standing(participant, own)
    if not standing["shown"]:
        return redirect("home", study.link_key)
    return render(request, "workers/finish.html", standing)


@worker_page
def stop(request: HttpRequest, participant: Participant) -> HttpResponse:
    study, own = participant.study, _at_work(_asked_for(request, _up_to_date(participant)))
    if own and request.method != "POST":
        context = {"study": study, "participant": participant, "assignment": own}
        return render(request, "workers/stop.html", context)
    if own:
        cut_short(own, Assignment.Status.LEFT)
    return redirect(finish_url(study, own.role if own else ""))


def _asked_for(request: HttpRequest, own: list[Assignment]) -> list[Assignment]:
    return [assignment for assignment in own if assignment.role == request.GET.get("role")] or own


def _up_to_date(participant: Participant) -> list[Assignment]:
    """Their assignments, the latest first."""
    own = [conclude(assignment) for assignment in participant.own_assignments]
    for assignment in own:
        assignment.participant = participant
    return own


def _at_work(own: list[Assignment]) -> Assignment | None:
    return next((assignment for assignment in own if assignment.is_active), None)


def _standing(participant: Participant, own: list[Assignment]) -> dict[str, object]:
    study, by_role = participant.study, {assignment.role: assignment for assignment in own}
    writing, playing = by_role.get(Role.WRITE), by_role.get(Role.PLAY)
    player = player_of.first(participant.pk) if playing else None
    results = [a for a in own if not a.is_active or (a is writing and a.stories_done)]
    # A volunteer's code is for any work; a recruited person's is for their latest assignment.
    shown = max(results, key=lambda a: not study.is_recruited and a.stories_done, default=None)
    may_start = study.admits and participant.may_work and not study.is_recruited
    recruiter = recruiter_of(study)
    return {
        "study": study,
        "participant": participant,
        "shown": shown,
        "exit": shown and recruiter.exit_for(shown),
        "recruiter": recruiter.name,
        "written": writing.stories_done if writing else 0,
        "player": player,
        "record": player_record(player) if player and playing in results else None,
        # Callables, which a template runs only where it needs the answer.
        "can_write": (writing.is_active if writing else may_start)
        and (lambda: open_draft(participant) or may_write(participant)),
        "can_play": playing.is_active
        if playing
        else may_start and (lambda: work_remains(study, participant.pk)),
    }
