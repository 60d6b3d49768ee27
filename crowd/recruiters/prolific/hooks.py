from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import BaseModel, ValidationError

from crowd.models import Assignment, HookSecret
from crowd.recruiters.prolific.signatures import hook_is_genuine


class Event(BaseModel):
    resource_id: str


@csrf_exempt
@require_POST
def receive(request: HttpRequest, workspace: str) -> HttpResponse:
    """Only marks the submission for asking about, so repeats and a wrong order do no harm."""
    known = HookSecret.objects.filter(workspace=workspace).first()
    timestamp = request.headers.get("X-Prolific-Request-Timestamp", "")
    signature = request.headers.get("X-Prolific-Request-Signature", "")
    if not (known and hook_is_genuine(known.secret, timestamp, signature, request.body)):
        return HttpResponse("The signature does not match.", "text/plain", status=403)
    try:
        submission = Event.model_validate_json(request.body).resource_id
    except ValidationError:
        return HttpResponse("This is no submission's event.", "text/plain", status=400)
    Assignment.objects.filter(submission_id=submission).exclude(submission_id="").update(news=True)
    return HttpResponse(status=204)
