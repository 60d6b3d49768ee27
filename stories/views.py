import json
from collections.abc import Sequence

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.models import Participant
from crowd.views import worker_page
from stories.checks import Problem, count_words, missing_names
from stories.models import Draft
from stories.services import (
    MAX_DRAFT_CHARACTERS,
    record_typing,
    save_draft,
    start_draft,
    submit_story,
)


@worker_page
def write(request: HttpRequest, writer: Participant) -> HttpResponse:
    if request.method == "POST":
        posted, text = _posted_draft(request, writer)
        if problems := submit_story(draft=posted, text=text):
            return render(request, "stories/write.html", _page(posted, text, problems), status=422)
        return redirect("finish", writer.study.link_key)
    if draft := start_draft(writer=writer):
        return render(request, "stories/write.html", _page(draft, draft.text))
    return redirect("home", writer.study.link_key)


@require_POST
@worker_page
def autosave(request: HttpRequest, writer: Participant) -> HttpResponse:
    draft, text = _posted_draft(request, writer)
    save_draft(draft=draft, text=text)
    return render(request, "stories/progress.html", _page(draft, text))


def _posted_draft(request: HttpRequest, writer: Participant) -> tuple[Draft, str]:
    number = request.POST.get("draft", "")
    if not number.isdecimal():
        raise Http404
    text = request.POST.get("text", "").replace("\r\n", "\n").replace("\0", "").strip()
    draft = get_object_or_404(writer.drafts, pk=number)
    record_typing(draft=draft, field=request.POST.get("typing", ""))
    return draft, text


def _page(draft: Draft, text: str, problems: Sequence[Problem] = ()) -> dict[str, object]:
    counted = text[:MAX_DRAFT_CHARACTERS]
    return {
        "study": draft.writer.study,
        "draft": draft,
        "text": text,
        "typing": json.dumps(draft.typing),
        "problems": problems,
        "words": count_words(counted),
        "missing": missing_names(counted, draft.names),
    }
