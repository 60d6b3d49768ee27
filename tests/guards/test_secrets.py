"""Canaries go in as the recruiter's secrets, and are looked for in all that comes out."""

import logging
import traceback
from contextlib import suppress
from urllib.parse import parse_qs, quote, urlsplit
from zipfile import ZipFile

import httpx
import pytest
from django.apps import apps
from django.core import serializers

from crowd.models import HookSecret
from crowd.recruiters.errors import RecruiterError
from crowd.recruiters.prolific.api import ProlificApi
from releases.services import make_release
from tests.console.office import Staff, url
from tests.support.paid import Lab, Worker
from webapp.standin import middleware
from webapp.urls import api

# Part of it looks like a participant's id, which errors mask in their own way.
CANARY = "CanaryOne/0123456789abcdef01234567+CanaryTwo"
ECHOES = {
    "whole": lambda secret: f"Bad header: Token {secret}",
    "cut short": lambda secret: f"Unknown token '{secret[:20]}…'",
    "escaped": lambda secret: f"See /debug?auth={quote(secret, safe='')}",
    "recased": lambda secret: secret.upper(),
    "at the length limit": lambda secret: "x " * 230 + secret,
}


def api_that(handler):
    client = ProlificApi("http://127.0.0.1", CANARY)
    client._http = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(handler))
    return client


def told_by(call):
    with pytest.raises(RecruiterError) as caught:
        call()
    return "".join(traceback.format_exception(caught.value)).lower()


@pytest.mark.parametrize("echo", ECHOES.values(), ids=ECHOES)
def test_an_echo_of_the_token_is_dropped(echo):
    client = api_that(lambda request: httpx.Response(400, json={"detail": echo(CANARY)}))
    told = told_by(lambda: client.study("s"))
    assert ("[token]" in told, "canaryone" in told, "canarytwo" in told) == (True, False, False)


@pytest.mark.parametrize("kind", [httpx.ConnectError, httpx.ReadError, ValueError])
def test_an_exception_that_carries_the_token_does_not_pass_it_on(kind, monkeypatch):
    def fail(request):
        raise kind(request.headers["Authorization"])

    monkeypatch.setattr("crowd.recruiters.prolific.api.PAUSES", ())
    told = told_by(lambda: api_that(fail).study("s"))
    assert "canaryone" not in told


def test_an_echo_of_a_subscriptions_secret_is_dropped():
    def handler(request):
        if request.url.path.endswith("/sub/"):
            return httpx.Response(400, json={"detail": f"Wrong: {request.content.decode()}"})
        answer = {"results": []} if request.method == "GET" else {"id": "sub"}
        return httpx.Response(200, json=answer, headers={"X-Hook-Secret": "canary-of-the-hook"})

    told = told_by(lambda: api_that(handler).subscribe("w", "http://127.0.0.1/"))
    assert ("wrong:" in told, "of-the-hook" in told) == (True, False)


def test_no_secret_reaches_a_log_a_page_the_api_the_database_or_a_release(
    db, files, standin, settings, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.WARNING, "aiohttp.access")  # the stand-in's own log
    caplog.handler.setLevel(logging.DEBUG)
    card = settings.STAND_IN_CARD
    card.write_text(card.read_text().replace(middleware.TOKEN, CANARY))
    monkeypatch.setattr(middleware, "TOKEN", CANARY)
    settings.PROLIFIC_TOKEN = CANARY
    lab, ada = Lab(standin), Staff("admin")
    posting = lab.post("write", signed_links=True)
    paid, late = Worker(lab, posting), Worker(lab, posting)
    seen = [paid.open(paid.link).text, paid.complete().text]
    lab.tend()
    payout = lab.confirm()

    # From here on, Prolific refuses every call and quotes the token.
    error = middleware._error
    monkeypatch.setattr(middleware, "TOKEN", "another")
    monkeypatch.setattr(
        middleware, "_error", lambda r, _, status: error(r, r.headers["Authorization"], status)
    )
    monkeypatch.setattr(ProlificApi, "signing_keys", lambda api, kid: api.study("s"))
    seen.append(late.open(late.link).text)
    assert "Try again" in seen[-1]
    with suppress(RecruiterError):
        lab.tend()
    posting.refresh_from_db()
    assert posting.problem == "Prolific answered 401: Token [token]"

    pages = [url(f"study_{page}", lab.study) for page in ("recruit", "pay", "people", "change")]
    pages += [url("payout_lines", payout), f"/console/studies/{lab.study.pk}/"]
    pages += [f"/api/{prefix}/" for prefix, *_ in api.registry]
    seen += [ada.client.get(page, {"study": lab.study.slug}, follow=True).text for page in pages]
    seen.append(ada.press("study_reconcile", lab.study))
    assert "Token [token]" in seen[-1]
    with ZipFile(make_release(study=lab.study).archive) as release:
        seen += [release.read(name).decode() for name in release.namelist()]
    tables = [model for model in apps.get_models() if model is not HookSecret]
    seen += [serializers.serialize("json", model._base_manager.all()) for model in tables]

    links = [parse_qs(urlsplit(w.link).query)["prolific_token"][0][-40:] for w in (paid, late)]
    secrets = ["CanaryOne", "CanaryTwo", HookSecret.objects.get().secret, *links]
    everything = "".join([*seen, caplog.text])
    assert "HTTP Request" in caplog.text
    assert [secret for secret in secrets if secret in everything] == []
