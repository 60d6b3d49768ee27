"""The workers' pages that span both tasks."""

from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowd.models import Participant
from crowd.views import worker_page
from game.models import Player
from game.queues import work_remains
from game.selectors import player_of, player_record
from stories.selectors import may_write, open_draft, stories_by


def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database does not answer.", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")


@worker_page
def home(request: HttpRequest, participant: Participant) -> HttpResponse:
    return render(request, "home.html", _standing(participant))


@worker_page
def finish(request: HttpRequest, participant: Participant) -> HttpResponse:
    standing = _standing(participant)
    if not standing["has_code"]:
        return redirect("home", participant.study.link_key)
    return render(request, "finish.html", standing)


def _standing(participant: Participant) -> dict[str, object]:
    study = participant.study
    player = player_of.first(participant.pk)
    finished = player is not None and player.phase == Player.Phase.FINISHED
    written = len(stories_by(participant.pk))
    return {
        "study": study,
        "participant": participant,
        "written": written,
        "player": player,
        "record": player_record(player) if player and finished else None,
        "has_code": finished or written > 0,
        # Callables, which a template runs only where it needs the answer.
        "can_write": lambda: open_draft(participant) or may_write(participant),
        "can_play": not finished and (lambda: player or work_remains(study, participant.pk)),
    }
