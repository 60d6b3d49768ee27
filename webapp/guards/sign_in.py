"""Throttles sign-in, without looking at addresses.

A browser that has signed in before holds a pass, which has tries of its own. Strangers share a
name's tries, so they can never use up those of its owner.
"""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from threading import BoundedSemaphore
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from webapp.guards import limits
from webapp.guards.refusals import OverLimit
from webapp.guards.tries import give_back_try, take_try

COOKIE, COOKIE_SECONDS = "known_browser", 365 * 24 * 3600
UNLOCK = "unlock"
BUSY = "Several people are signing in just now. Wait a few seconds, then reload this page."

logger = logging.getLogger(__name__)

# A password hash is slow on purpose, and those who are signed in need the other threads.
_checking = BoundedSemaphore(limits.SIGN_INS_AT_ONCE)


def throttled(login: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(login)
    def view(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method != "POST":
            return login(request, *args, **kwargs)
        if not _checking.acquire(blocking=False):
            return OverLimit(429, "busy", BUSY).response(request.path)
        try:
            return _try(request, partial(login, request, *args, **kwargs))
        finally:
            _checking.release()

    return view


def _try(request: HttpRequest, login: Callable[[], HttpResponse]) -> HttpResponse:
    name = User.normalize_username(request.POST.get("username", "").strip())  # as the form does
    counters = _counters(request, name)
    if not all(take_try(*counter) for counter in counters.items()):
        logger.warning("A sign-in was refused after too many wrong passwords")
        wait = limits.SIGN_IN_SECONDS
        response = render(request, "guards/locked.html", {"minutes": wait // 60}, status=429)
        response["Retry-After"] = wait
        return response
    response = login()
    if response.status_code == 302:
        for counter in counters:
            give_back_try(counter)
        remember_browser(response, name)
    return response


def remember_browser(response: HttpResponse, name: str) -> HttpResponse:
    response.set_cookie(
        COOKIE,
        _new_pass(name, salt=COOKIE),
        max_age=COOKIE_SECONDS,
        path=reverse("admin:login"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


def unlock_path(name: str) -> str:
    """Gives a new browser tries of its own, even while somebody else keeps guessing."""
    return f"{reverse('admin:login')}?{UNLOCK}={_new_pass(name, salt=UNLOCK)}"


def _new_pass(name: str, *, salt: str) -> str:
    return signing.dumps([name, secrets.token_hex(8)], salt=salt)


def _counters(request: HttpRequest, name: str) -> dict[str, int]:
    """Which counts a try adds to, and the most that each allows."""
    passes = [
        (request.GET.get(UNLOCK, ""), UNLOCK, limits.UNLOCK_SECONDS),
        (request.COOKIES.get(COOKIE, ""), COOKIE, COOKIE_SECONDS),
    ]
    for shown, salt, seconds in passes:
        with suppress(signing.BadSignature):
            owner, number = signing.loads(shown, salt=salt, max_age=seconds)
            if owner == name:
                return {f"pass {number}": limits.SIGN_IN_TRIES}
    # In this order, made-up names cannot fill the table.
    return {"strangers": limits.STRANGERS_SIGN_IN_TRIES, f"name {name}": limits.SIGN_IN_TRIES}
