"""Every address, for every kind of visitor. The rules are in table.txt."""

import asyncio
import json
from copy import deepcopy
from dataclasses import replace
from html import unescape
from typing import Literal

import httpx
import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.forms import model_to_dict
from django.test import Client, RequestFactory
from django.urls import get_resolver, path
from pydantic import BaseModel
from rest_framework.authtoken.models import Token
from rest_framework.routers import SimpleRouter

from game.frames import Message
from tests.access.scene import account, cookies_of, send, stored, undone
from tests.access.table import (
    MONITOR,
    PROBES,
    REQUESTS,
    ROLES,
    SOCKET,
    TABLE,
    Row,
    mismatches,
    offered,
)
from webapp.api.log import LogViewSet
from webapp.asgi import application
from webapp.operations.watch import watch

HOLD_IDS = {
    "/console/crowd/study/payout/*/csv/",
    "/console/crowd/participant/*/recruiter_id/",
    "/api/payouts/*/csv/",
    "/api/participants/*/recruiter-id/",
}


def test_the_table_lists_all_that_the_server_offers_and_no_more():
    assert mismatches(TABLE, offered()) == {"unlisted": set(), "stale": set()}


def test_a_new_page_method_or_message_is_missed_and_so_is_a_lost_one():
    class Peek(BaseModel):
        type: Literal["peek"]

    class WritableLog(LogViewSet):
        def destroy(self, request, pk): ...

    api = SimpleRouter()
    api.register("api/log", WritableLog)
    patterns = [*get_resolver().url_patterns, path("s/<slug:key>/new/", print), *api.urls]
    gone = [("GET", "/gone/$study/"), ("PUT", "/api/log/"), ("wave", "/s/$key/socket/")]
    rows = TABLE + [Row(method, address, frozenset()) for method, address in gone]
    assert mismatches(rows, offered(patterns, Message | Peek)) == {
        "unlisted": {("/s/*/new/", None), ("/api/log/*/", "DELETE"), (SOCKET, "peek")},
        "stale": {("/gone/*/", "GET"), ("/api/log/", "PUT"), (SOCKET, "wave")},
    }


def test_no_list_has_a_bulk_action_which_would_need_rows_of_its_own(admin_user):
    request = RequestFactory().get("/")
    request.user = admin_user
    assert not any(listing.get_actions(request) for listing in admin.site._registry.values())


def turned_away(response):
    return (
        response.status_code in (400, 401, 403, 404, 405)
        or response.get("Location", "").startswith("/console/login/")
        or (response.request["PATH_INFO"], response.status_code) == ("/console/logout/", 302)
        or "crowd/no_entry.html" in [template.name for template in response.templates]
    )


def with_other_method(rows):
    """A page takes any method. One that is not listed is open to nobody else, and does nothing."""
    listed = {(row.method, row.route) for row in rows}
    for row in rows:
        yield row, True
        other = "POST" if row.method == "GET" else "GET"
        if (other, row.route) not in listed:
            listed.add((other, row.route))
            yield replace(row, method=other, changes=False), False


class Visit:
    def __init__(self, scene, client):
        self.client, self.cookies = client, client.cookies
        settings = model_to_dict(scene.study, exclude=["exchange_rate"]) | {"title": "New"}
        settings |= {"hourly_pay": 12, "hourly_floor": 9}  # the form takes whole currency units
        self.names = scene.names | {"settings": json.dumps(settings, default=str)}
        self.secrets = scene.secrets

    def __call__(self, row):
        self.client.cookies = deepcopy(self.cookies)
        response = send(self.client, row.method, row.url(self.names), row.data(self.names))
        response.text_shown = text = unescape(response.getvalue().decode(errors="replace"))
        response.shown = {secret for secret in self.secrets if secret in text}
        return response


@pytest.mark.parametrize("role", ROLES)
def test_each_role_gets_what_the_table_says(scene, role):
    visit, faults, seen = Visit(scene, scene.client(role)), [], set()
    before = stored()
    for row, listed in with_other_method(REQUESTS):
        if role not in row.allowed:
            response = visit(row)
            if not turned_away(response) or response.shown:
                faults.append(f"{row}: {response.status_code}, showing {response.shown}")
            continue
        with undone():
            response = visit(row)
            if response.status_code >= 500 or (listed and turned_away(response)):
                faults.append(f"{row}: {response.status_code}")
            if (changed := stored()) == before and row.changes:
                faults.append(f"{row} changed nothing")
            logged = changed.pop("admin.LogEntry") != before["admin.LogEntry"]
            tables = [table for table in changed if changed[table] != before[table]]
            if tables and (row.method == "GET" or not listed):
                faults.append(f"{row} changed {tables}")
            if "ID-OF-THE-PLAYER" in response.shown and not (logged and row.route in HOLD_IDS):
                faults.append(f"{row} shows a recruiter's id")
            assert not LogEntry.objects.filter(change_message__contains="ID-OF-THE-PLAYER")
        if "€" in response.text_shown and role != "admin" and not row.route.startswith("/s/"):
            faults.append(f"{row} shows money")
        if leaked := [secret for secret in response.shown if role not in scene.secrets[secret]]:
            faults.append(f"{row} shows {leaked}")
        seen |= response.shown
    assert not faults, "\n".join(faults)
    assert stored() == before
    assert seen == {secret for secret, readers in scene.secrets.items() if role in readers}


def test_the_apis_other_methods_open_nothing_more(scene):
    private = {
        r.route: r for r in REQUESTS if r.route[:5] == "/api/" and "roleless" not in r.allowed
    }
    as_admin, as_roleless = (Visit(scene, scene.client(role)) for role in ("admin", "roleless"))
    for row in private.values():
        for method in ("HEAD", "OPTIONS"):
            assert as_roleless(replace(row, method=method)).status_code == 403, (row, method)
        for method in ("PUT", "DELETE"):
            assert as_admin(replace(row, method=method)).status_code == 405, (row, method)
        assert as_admin(replace(row, method="OPTIONS")).status_code == 200, row


def test_another_site_cannot_act_with_a_visitors_cookies(scene):
    client = scene.client("admin", enforce_csrf_checks=True)
    client.cookies.update(scene.client("participant").cookies)
    visit, before = Visit(scene, client), stored()
    passed = {
        row.route for row in REQUESTS if row.method != "GET" and visit(row).status_code != 403
    }
    assert passed == {"/hooks/prolific/*/"}
    assert [table for table, rows in stored().items() if rows != before[table]] == [
        "crowd.Assignment"
    ]


@pytest.mark.parametrize("role", ["reviewer", "deactivated"])
def test_a_token_opens_what_its_account_may_use_of_the_api_and_no_page(scene, role):
    user = account(role)
    token = Token.objects.create(user=user)
    user.is_active = role != "deactivated"
    user.save()
    visit = Visit(scene, Client(headers={"Authorization": f"Token {token}"}))
    private = [row for row in REQUESTS if row.method == "GET" and "anonymous" not in row.allowed]
    opened = [row for row in private if not turned_away(visit(row))]
    assert opened == [row for row in private if role in row.allowed and "/api/" in row.route]


def test_no_cookie_or_api_token_opens_the_metrics(scene, settings, monkeypatch):
    settings.METRICS_TOKEN = "the-metrics-token"
    monkeypatch.setattr(watch, "readiness", lambda: (True, {}))  # no probe runs here
    visitors = {MONITOR: {"Authorization": "Bearer the-metrics-token"}}
    token = Token.objects.create(user=scene.lab.admin)
    for role in ROLES:
        visitors[role] = {"Cookie": cookies_of(scene.client(role))}
    visitors["admin"]["Authorization"] = f"Bearer {token}"

    async def get(row, headers):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(application)) as client:
            return await client.get(f"http://localhost{row.address}", headers=headers)

    for row in PROBES:
        for role, headers in visitors.items():
            allowed = bool({role, "anonymous"} & row.allowed)
            response = asyncio.run(get(row, headers))
            assert response.status_code == (200 if allowed else 403), (row, role)
            assert ("epithet_" in response.text) == (allowed and row.address == "/metrics")
