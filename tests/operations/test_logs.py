import io
import json
import logging

import pytest
from django.test import RequestFactory
from hypothesis import given
from hypothesis import strategies as st

from webapp.operations import logs
from webapp.operations.redaction import redact

PROLIFIC_ID = "5f3c9a1b2d4e6f7a8b9c0d1e"


def logger_in(style):
    logger, handler = logging.Logger("trial"), logging.StreamHandler(io.StringIO())
    handler.setFormatter(logs.formatter(style))
    handler.addFilter(logs.Floodgate())
    logger.addHandler(handler)
    return logger, handler.stream


def fail(logger, error, **options):
    try:
        raise error
    except Exception:
        logger.exception("It failed: %s", error, **options)


@pytest.mark.parametrize("style", ["json", "text"])
def test_secrets_reach_neither_messages_nor_tracebacks(settings, monkeypatch, style):
    settings.PROLIFIC_TOKEN, settings.METRICS_TOKEN = 'pro"lific', "for-prometheus"
    settings.REDIS_URL = "redis://:red%21is@127.0.0.1/0"
    monkeypatch.setitem(settings.DATABASES["default"], "PASSWORD", "post-gres")
    secrets = ['pro"lific', "for-prometheus", "red!is", "post-gres", settings.SECRET_KEY]
    logger, stream = logger_in(style)
    request = RequestFactory().get("/join/", {"worker": "alice"})
    fail(logger, ValueError(" ".join(secrets)), extra={"request": request, "duty": "paying"})
    written = stream.getvalue()
    assert written.count("[hidden]") == 2 * len(secrets)
    assert [text for text in [*secrets, "lific", "alice"] if text in written] == []
    assert "Traceback" in written and "paying" in written


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("GET /s/k/join/p/?worker=alice&x=1 failed", "GET /s/k/join/p/?[hidden] failed"),
        (f"/submissions/{PROLIFIC_ID}/ gave 500", "/submissions/[hidden]/ gave 500"),
        ("DETAIL:  Key (recruiter_id)=(alice) exists.\nnext", "DETAIL:[hidden]\nnext"),
        ("Cookie: participant=abc; a=b", "Cookie[hidden]"),
        ("redis://me:other@redis:6379/0", "redis://[hidden]@redis:6379/0"),
        ("Error: /setup/abcdefghij:KLMNOPQRST-uvw/", "Error: /setup/[hidden]/"),
        ("203.0.113.9:4711 left", "[hidden]:4711 left"),
        ("::ffff:203.0.113.9 left", "[hidden] left"),
        ("127.0.0.1:5432 at 12:30:59, line 3?", "127.0.0.1:5432 at 12:30:59, line 3?"),
    ],
)
def test_what_could_identify_somebody_is_hidden(text, left):
    assert redact(text) == left


@given(st.ip_addresses().filter(lambda address: not address.is_loopback))
def test_every_network_address_is_hidden(address):
    assert redact(f"from ('{address}', 80)") == "from ('[hidden]', 80)"


def test_a_flood_is_cut_short_and_counted_and_hides_no_other_error(monkeypatch):
    logger, stream = logger_in("json")
    for number in range(1000):
        fail(logger, OSError(number))
    fail(logger, KeyError("other"))
    monkeypatch.setattr(logs, "WINDOW_SECONDS", 0)
    fail(logger, OSError("later"))
    lines = [json.loads(line) for line in stream.getvalue().splitlines()]
    assert [(line["event"][11:], line.get("dropped")) for line in lines] == [
        *[(text, None) for text in ("0", "1", "2", "'other'")],
        ("later", 997),
    ]
    assert {"timestamp", "level", "logger", "service", "host", "pid"} < set(lines[0])
