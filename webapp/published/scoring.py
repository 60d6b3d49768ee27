"""The scoring endpoint and the demo page. Nothing that a visitor sends is stored or logged."""

from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from redis import RedisError
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from modelserver.jobs.published import scoring
from modelserver.jobs.published.models import PublishedModel, live_model
from modelserver.jobs.published.scoring import QUEUE, WHY_NOT, Unavailable
from modelserver.serving.messages import Query, Reply
from webapp.api.common import given
from webapp.guards import limits
from webapp.guards.allowance import Allowance
from webapp.guards.refusals import RETRY_SECONDS, OverLimit
from webapp.operations import presence
from webapp.published import shapes
from webapp.published.names import suggest_names

NOT_PUBLIC = "The model is not open to the public."

# Nothing goes by network address, so the public shares one allowance. Staff have their own.
allowances = {
    False: Allowance(limits.PUBLIC_SCORING, at_once=limits.SCORINGS_AT_ONCE),
    True: Allowance(limits.STAFF_SCORING, at_once=limits.SCORINGS_AT_ONCE),
}


def _may_use(request: HttpRequest | Request, model: PublishedModel | None) -> bool:
    return request.user.is_staff or bool(model and model.is_public)


@never_cache
def demo(request: HttpRequest) -> HttpResponse:
    model = live_model()
    if not _may_use(request, model):
        return render(request, "published/demo.html", {"closed": NOT_PUBLIC}, status=403)
    context = {"model": model, "closed": not model and WHY_NOT["no_model"], "limits": limits}
    return render(request, "published/demo.html", context)


class ModelView(APIView):
    permission_classes: list[Any] = []
    model: PublishedModel | None

    def check_permissions(self, request: Request) -> None:
        self.model = live_model()
        if not _may_use(request, self.model):
            raise PermissionDenied({"detail": NOT_PUBLIC, "reason": "not_public"})

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, OverLimit):
            status, detail = error.status, error.message
        elif isinstance(error, Unavailable):
            status, detail = 503, str(error)
        else:
            return super().handle_exception(error)
        headers = {"Retry-After": str(RETRY_SECONDS)}
        return Response({"detail": detail, "reason": error.reason}, status, headers=headers)


class ScoreView(ModelView):
    @extend_schema(request=shapes.QuerySerializer, responses=shapes.ScoresSerializer)
    def post(self, request: Request) -> Response:
        """Whom each description means, by the published model. 503 says why it cannot answer."""
        with allowances[request.user.is_staff].use():
            query = Query(**given(request.data, shapes.QuerySerializer))
            if self.model is None:
                raise Unavailable("no_model")
            reply = ask_model(query)
        return Response({"model": self.model.name, **reply.model_dump(exclude={"error"})})


class NamesView(ModelView):
    @extend_schema(request=shapes.StoryTextSerializer, responses=shapes.NamesSerializer)
    def post(self, request: Request) -> Response:
        """The words of a story that look like its characters' names."""
        with allowances[request.user.is_staff].use():
            story = given(request.data, shapes.StoryTextSerializer)["story"]
            return Response({"names": suggest_names(story, limits.SCORED_NAMES)})


def ask_model(query: Query) -> Reply:
    if "infer" in settings.SERVER_CHORES:
        return scoring.score_here(query)
    with suppress(RedisError):
        if settings.REDIS_URL and QUEUE in presence.who_is_there():
            return scoring.score_on_worker(query)
    raise Unavailable("no_worker")
