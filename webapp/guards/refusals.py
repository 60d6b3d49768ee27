import json
from dataclasses import dataclass
from functools import lru_cache

from django.http import HttpResponse
from django.template.loader import render_to_string

from webapp.guards.policy import HEADER, strict_policy

RETRY_SECONDS = 5


@dataclass
class OverLimit(Exception):
    status: int
    reason: str
    message: str

    def response(self, path: str) -> HttpResponse:
        """JSON for the API, in the shape of its other refusals, and a page for people."""
        headers = {HEADER: strict_policy(), "Cache-Control": "no-store"}
        if self.status == 429:
            headers["Retry-After"] = str(RETRY_SECONDS)
        if self.status == 408:
            headers["Connection"] = "close"
        if path.startswith("/api/"):
            body = json.dumps({"detail": self.message, "reason": self.reason})
            return HttpResponse(body, "application/json", self.status, headers=headers)
        return HttpResponse(_page(self.message), status=self.status, headers=headers)


@lru_cache(maxsize=64)
def _page(message: str) -> str:
    return render_to_string("guards/refused.html", {"message": message})
