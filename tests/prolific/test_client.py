"""How the client fails: what it retries, what it says, and what it keeps to itself."""

import logging
import socket
import traceback

import httpx
import pytest

from crowd.recruiters.prolific import api as client
from crowd.recruiters.prolific.api import (
    AnswerLost,
    ProlificApi,
    RecruiterError,
    Rejected,
    Unavailable,
)
from tests.prolific.conftest import DRAFT
from webapp.standin import TOKEN, WORKSPACE_ID


def answering(handler):
    api = ProlificApi("http://127.0.0.1", "secret-token")
    api._http = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(handler))
    return api


@pytest.fixture
def closed_url():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.mark.parametrize("fault", ["fail", "throttle", "drop", "lose", "garble", "crash"])
def test_a_repeatable_call_is_retried_a_few_times(standin, api, study, fault):
    standin.next_call("study", fault, times=4)
    assert api.study(study).status == "ACTIVE"
    standin.next_call("study", fault, times=99)
    with pytest.raises(Unavailable):
        api.study(study)
    assert standin.totals()["calls"]["study"] == 10


def test_a_refused_connection_certainly_paid_nothing(closed_url):
    with pytest.raises(Unavailable, match="cannot be reached"):
        ProlificApi(closed_url, TOKEN).pay_bonuses("abc")


@pytest.mark.parametrize(("asked", "pauses"), [(2, [2, 2]), (3600, [])])
def test_retry_after_is_honoured_within_a_bound(standin, api, study, monkeypatch, asked, pauses):
    slept = []
    monkeypatch.setattr(client.time, "sleep", slept.append)
    standin.set_faults(throttle=1, retry_after=asked)
    with pytest.raises(Unavailable, match="429"):
        api.study(study)
    assert slept == pauses


@pytest.mark.parametrize("fault", ["lose", "garble", "crash"])
def test_a_lost_creation_is_found_on_a_later_page(standin, api, monkeypatch, fault):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    project = api.default_project(WORKSPACE_ID)
    for number in range(4):
        api.create_study(**DRAFT, project=project, internal_name=f"other {number}")
    standin.next_call("create_study", fault)
    with pytest.raises(AnswerLost):
        api.create_study(**DRAFT, project=project, internal_name="ours")
    assert standin.totals()["calls"]["create_study"] == 5
    assert api.find_study("ours").internal_name == "ours"
    assert api.find_study("ours", project) == api.find_study("ours")
    assert api.find_study("nobody's") is None


def test_a_message_is_not_sent_twice(standin, api, study):
    standin.next_call("message", "lose")
    with pytest.raises(AnswerLost):
        api.message("somebody", study, "Thank you")
    assert standin.totals()["calls"]["message"] == 1


@pytest.mark.parametrize("links", [{}, {"_links": {"next": {"href": "more"}}}])
@pytest.mark.parametrize("past_the_end", [404, 200])
def test_paging_ends_without_links_and_repeats_no_row(links, past_the_end):
    def handler(request):
        page = int(request.url.params["page"])
        ids = "ab" if page == 1 else "bc"
        rows = [{"id": id, "participant_id": "p", "status": "TIMED-OUT"} for id in ids]
        return httpx.Response(200 if page < 3 else past_the_end, json={"results": rows, **links})

    assert [each.id for each in answering(handler).submissions("s")] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"json": {"error": {"title": "Bad", "detail": "Too low."}}}, "Too low."),
        ({"json": {"title": "Bad", "detail": ["One.", "Two."]}}, "One. Two."),
        ({"json": {"error": {"detail": {"reward": ["Too low."]}}}}, "reward: Too low."),
        ({"json": {"error": {"title": "Bad", "detail": ""}}}, "Bad"),
        ({"json": {"detail": "Token secret-token is wrong."}}, "Token [token] is wrong."),
        ({"text": "<html>"}, "Bad Request"),
    ],
)
def test_every_error_shape_reads_well(answer, cause):
    with pytest.raises(Rejected) as caught:
        answering(lambda request: httpx.Response(400, **answer)).study("s")
    assert (str(caught.value), caught.value.status) == (f"Prolific answered 400: {cause}", 400)


@pytest.mark.parametrize("token", ["hush-hush", "hush\nhush", "hushé"])
def test_a_bad_token_is_a_401_and_is_never_shown(standin, caplog, token):
    caplog.set_level(logging.DEBUG)
    api = ProlificApi(standin.url, token)
    with pytest.raises(Rejected) as caught:
        api.workspace(WORKSPACE_ID)
    assert caught.value.status == 401
    assert "hush" not in "".join(
        [*traceback.format_exception(caught.value), repr(api), caplog.text]
    )


def test_the_token_never_travels_unencrypted():
    with pytest.raises(RecruiterError, match="https"):
        ProlificApi("http://prolific.invalid", TOKEN)


def test_loopback_ignores_proxies(standin, closed_url, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", closed_url)
    assert ProlificApi(standin.url, TOKEN).workspace(WORKSPACE_ID).currency == "GBP"


@pytest.mark.parametrize("id", ["", "..", "a/b", "a?b", "a%2Fb", "a\n", "a,9", "{{%SESSION_ID%}}"])
def test_an_odd_id_is_never_sent(id):
    api = answering(lambda request: pytest.fail(f"sent {request.url}"))
    calls = [api.workspace, api.default_project, api.study, api.update_study, api.cost]
    calls += [api.submissions, api.submission, api.approve, api.pay_bonuses]
    calls += [lambda id: api.transition_study(id, "STOP")]
    for call in [*calls, lambda id: api.quote_bonuses("s", {id: 1})]:
        with pytest.raises(Rejected, match="not a Prolific id"):
            call(id)
