import json
from collections.abc import Sequence

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.assignments import note_presence
from crowd.models import Assignment, Participant, Role
from crowd.views import finish_url, work_page
from stories.checks import Problem, count_words, missing_names
from stories.models import Draft
from stories.services import (
    MAX_DRAFT_CHARACTERS,
    record_typing,
    save_draft,
    start_draft,
    submit_story,
)

MOST_ID_DIGITS = 18


@work_page(Role.WRITE)
def write(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    writer = assignment.participant

    def form(draft: Draft, text: str, problems: Sequence[Problem] = ()) -> HttpResponse:
        context = {"assignment": assignment, "participant": writer, "problems": problems}
        status = 422 if problems else 200
        return render(request, "stories/write.html", _page(draft, text) | context, status=status)

    if request.method == "POST":
        posted, text = _posted_draft(request, writer)
        if problems := submit_story(draft=posted, text=text):
            return form(posted, text, problems)
        return redirect(finish_url(writer.study, Role.WRITE))
    if draft := start_draft(writer=writer):
        return form(draft, draft.text)
    return redirect(finish_url(writer.study, Role.WRITE))


@require_POST
@work_page(Role.WRITE)
def autosave(request: HttpRequest, assignment: Assignment) -> HttpResponse:
    draft, text = _posted_draft(request, assignment.participant)
    note_presence(assignment=assignment)
    save_draft(draft=draft, text=text)
    return render(request, "stories/progress.html", _page(draft, text))


def _posted_draft(request: HttpRequest, writer: Participant) -> tuple[Draft, str]:
    number = request.POST.get("draft", "")
    if not number.isdecimal() or len(number) > MOST_ID_DIGITS:
        raise Http404
    text = request.POST.get("text", "").replace("\r\n", "\n").replace("\0", "").strip()
    draft = get_object_or_404(writer.drafts, pk=number)
    record_typing(draft=draft, field=request.POST.get("typing", ""))
    return draft, text


def _page(draft: Draft, text: str) -> dict[str, object]:
    counted = text[:MAX_DRAFT_CHARACTERS]
    return {
        "study": draft.writer.study,
        "draft": draft,
        "text": text,
        "typing": json.dumps(draft.typing),
        "words": count_words(counted),
        "missing": missing_names(counted, draft.names),
    }
