from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowd.models import Assignment, Role
from crowd.views import finish_url, work_page
from game.models import Player, Report
from game.moves import MAX_TYPED_CHARACTERS
from game.services import join_game


@work_page(Role.PLAY)
def play(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    study = assignment.study
    if join_game(assignment=assignment).phase == Player.Phase.FINISHED:
        return redirect(finish_url(study, Role.PLAY))
    context = {"study": study, "reasons": Report.Reason.choices, "most": MAX_TYPED_CHARACTERS}
    context |= {"assignment": assignment, "participant": assignment.participant}
    return render(request, "game/play.html", context)
