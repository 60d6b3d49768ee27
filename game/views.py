from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowd.models import Participant
from crowd.views import worker_page
from game.models import Player, Report
from game.moves import MAX_TYPED_CHARACTERS
from game.services import join_game


@worker_page
def play(request: HttpRequest, participant: Participant) -> HttpResponse:
    study = participant.study
    if join_game(participant=participant).phase == Player.Phase.FINISHED:
        return redirect("finish", study.link_key)
    context = {"study": study, "reasons": Report.Reason.choices, "most": MAX_TYPED_CHARACTERS}
    return render(request, "game/play.html", context)
