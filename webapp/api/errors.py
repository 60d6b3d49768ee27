import json
from typing import Any

from rest_framework import status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from crowd.errors import Refused
from crowd.recruiters.errors import RecruiterError


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        return Response({"detail": str(error), "reason": error.reason}, status.HTTP_409_CONFLICT)
    if isinstance(error, RecruiterError):
        return Response({"detail": str(error), "reason": "recruiter"}, status.HTTP_502_BAD_GATEWAY)
    if response := exception_handler(error, context):
        # A message can quote the input, whose lone surrogates could not be sent.
        quoting = json.dumps(response.data, ensure_ascii=False)
        response.data = json.loads(quoting.encode(errors="replace"))
    return response
