import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from hypothesis import given
from hypothesis import strategies as st

from crowd.recruiters.prolific import api as client
from crowd.recruiters.prolific import signatures
from crowd.recruiters.prolific.api import RecruiterError, Rejected, Unavailable
from crowd.recruiters.prolific.signatures import Forged, entry_claims, hook_is_genuine
from tests.prolific.conftest import finish, publish
from webapp.standin import WORKSPACE_ID
from webapp.standin.hooks import is_loopback


@pytest.fixture
def new_token(standin, api):
    study = publish(api, is_external_study_url_secure=True)
    return lambda: httpx.URL(standin.take(study)["url"]).params["prolific_token"]


@pytest.fixture
def inbox():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append((self.headers, body))
            self.send_response(server.answers.pop() if server.answers else 204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def secret(api, inbox):
    value = api.new_hook_secret(WORKSPACE_ID)
    api.subscribe(WORKSPACE_ID, inbox.url)
    return value


def heard(standin, inbox):
    standin.wait_for_hooks()
    return [json.loads(body)["status"] for _, body in inbox.received]


def test_a_signed_link_vouches_for_its_parameters(standin, api):
    study = publish(api, is_external_study_url_secure=True)
    ticket = standin.take(study, "ann")
    assert entry_claims(httpx.URL(ticket["url"]).params["prolific_token"], api) == {
        "PROLIFIC_PID": "ann",
        "STUDY_ID": study,
        "SESSION_ID": ticket["submission_id"],
        "sub": ticket["submission_id"],
        "workspace_id": WORKSPACE_ID,
    }


@pytest.mark.parametrize(("age", "valid"), [(-30, True), (60, True), (121, False)])
def test_a_reload_after_two_minutes_is_expired_not_forged(standin, api, new_token, age, valid):
    standin.skip(-age)
    assert (entry_claims(new_token(), api) is not None) == valid


def test_forged_links_are_refused(standin, api, new_token, monkeypatch):
    standin.skip(-600)
    token = new_token()
    claims = jwt.decode(token, options={"verify_signature": False})
    kid = {"kid": jwt.get_unverified_header(token)["kid"]}
    other_key = rsa.generate_private_key(65537, 2048)
    for forgery in [
        jwt.encode(claims, other_key, "RS256", kid),
        jwt.encode(claims, other_key, "RS256", {"kid": "unknown"}),
        jwt.encode(claims, other_key, "RS256"),
        jwt.encode(claims, "k" * 32, "HS256", kid),
        jwt.encode(claims, None, "none", kid),
        token.rpartition(".")[0] + "." + new_token().rpartition(".")[2],
        "",
        "é\ud800.a.b",
    ]:
        with pytest.raises(Forged):
            entry_claims(forgery, api)
    assert standin.totals()["calls"]["keys"] == 1
    monkeypatch.setattr(signatures, "ISSUER", "somebody else")
    with pytest.raises(Forged):
        entry_claims(token, api)


def test_keys_are_fetched_again_for_a_new_kid_or_a_new_day(standin, api, new_token, monkeypatch):
    monkeypatch.setattr(client, "KEYS_REST", 0)
    assert entry_claims(new_token(), api) and entry_claims(new_token(), api)
    assert standin.totals()["calls"]["keys"] == 1
    standin.rotate_key()
    assert entry_claims(new_token(), api)
    monkeypatch.setattr(client, "KEYS_LIFE", 0)
    assert entry_claims(new_token(), api)
    assert standin.totals()["calls"]["keys"] == 3


def test_an_outage_makes_no_honest_link_a_forgery(standin, api, new_token, monkeypatch):
    standin.next_call("keys", "fail", times=5)
    with pytest.raises(Unavailable):
        entry_claims(new_token(), api)
    assert entry_claims(new_token(), api)
    monkeypatch.setattr(client, "KEYS_LIFE", 0)
    monkeypatch.setattr(client, "KEYS_REST", 0)
    standin.set_faults(fail=1)
    assert entry_claims(new_token(), api)
    standin.rotate_key()
    with pytest.raises(Unavailable):
        entry_claims(new_token(), api)


def test_webhooks_are_signed_and_in_order(standin, api, study, inbox, secret):
    id = finish(standin, study, "AUTO")
    assert heard(standin, inbox) == ["ACTIVE", "AWAITING REVIEW", "APPROVED"]
    headers, body = inbox.received[-1]
    at, signature = (headers[f"X-Prolific-Request-{name}"] for name in ("Timestamp", "Signature"))
    assert json.loads(body)["resource_id"] == id
    assert hook_is_genuine(secret, at, signature, body)
    assert not hook_is_genuine(secret, at, signature, body + b" ")
    assert not hook_is_genuine(secret, str(int(at) + 1), signature, body)
    assert not hook_is_genuine(api.new_hook_secret(WORKSPACE_ID), at, signature, body)


@given(st.text(), st.text(), st.binary())
def test_any_other_signature_is_simply_false(timestamp, signature, body):
    assert not hook_is_genuine("secret", timestamp, signature, body)


def test_nothing_is_genuine_before_there_is_a_secret():
    assert not hook_is_genuine("", "", "thNnmggU2ex3L5XXeMNfxf8Wl8STcVZTxscSFEKSxa0=", b"")


def test_webhooks_can_repeat_come_late_or_not_come(standin, study, inbox, secret):
    standin.set_faults(reorder_hooks=1)
    id = standin.take(study)["submission_id"]
    standin.set_faults(repeat_hooks=1)
    standin.complete(id, "DONE")
    standin.set_faults(drop_hooks=1)
    standin.set_status(id, "TIMED_OUT")
    assert heard(standin, inbox) == ["AWAITING REVIEW", "AWAITING REVIEW", "ACTIVE"]
    first, repeat, other = (headers["X-Event-ID"] for headers, _ in inbox.received)
    assert first == repeat != other


def test_a_refused_webhook_is_sent_again(standin, study, inbox, secret):
    inbox.answers.append(500)
    standin.take(study)
    assert heard(standin, inbox) == ["ACTIVE", "ACTIVE"]


@pytest.mark.parametrize("call", ["subscribe", "confirm_subscription"])
def test_subscribing_again_leaves_one_subscription(standin, api, http, study, inbox, call):
    with pytest.raises(Rejected, match="secret"):
        api.subscribe(WORKSPACE_ID, inbox.url)
    api.new_hook_secret(WORKSPACE_ID)
    standin.next_call(call, "lose")
    for _ in range(3):
        with suppress(RecruiterError):
            api.subscribe(WORKSPACE_ID, inbox.url)
    standin.take(study)
    assert heard(standin, inbox) == ["ACTIVE"]
    assert http.get("/api/v1/hooks/subscriptions/?is_enabled=false").json()["results"] == []


def test_only_loopback_gets_webhooks():
    assert all(map(is_loopback, ["http://127.0.0.1:8000/x", "http://localhost/", "http://[::1]/"]))
    others = ["https://lab.invalid/", "http://127.0.0.1.invalid/", "http://localhost@a.invalid/"]
    assert not any(map(is_loopback, [*others, "http://["]))
