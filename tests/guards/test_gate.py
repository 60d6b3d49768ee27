"""The gate by itself, in front of a page that notes what reaches it."""

import asyncio
import json
from urllib.parse import urlencode

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from hypothesis import given
from hypothesis import strategies as st

from stories.services import MAX_DRAFT_CHARACTERS
from webapp.guards import limits, rates
from webapp.guards.bodies import check_json
from webapp.guards.gate import Gate
from webapp.guards.rates import Buckets
from webapp.guards.refusals import OverLimit

FORM, JSON = "application/x-www-form-urlencoded", "application/json"
WRITE, API = "/s/key/write/", "/api/studies/"
GONE = {"type": "http.disconnect"}


class Site:
    def __init__(self):
        self.gate, self.reached, self.reads = Gate(self.page), [], 0
        self.gate.participants = Buckets(limits.PARTICIPANT_REQUESTS, clock=lambda: 0)
        self.gate.staff = Buckets(limits.STAFF_REQUESTS, clock=lambda: 0)

    async def page(self, scope, receive, send):
        length = dict(scope["headers"]).get(b"content-length")
        self.reached.append(length and (await receive())["body"][: int(length)])
        await send({"status": 200})

    async def ask(self, path, messages=(), query="", **headers):
        waiting, sent = asyncio.Queue(), []
        for message in messages:
            waiting.put_nowait(message)

        async def receive():
            self.reads += 1
            return await waiting.get()

        async def send(message):
            sent.append(message)

        pairs = [(k.replace("_", "-").encode(), str(v).encode()) for k, v in headers.items()]
        scope = {"path": path, "headers": pairs, "query_string": query.encode()}
        await self.gate(scope | {"client": ("127.0.0.1", 1)}, receive, send)
        return sent and (sent[0]["status"], sent[-1].get("body", b"").decode())

    def send(self, *args, **headers):
        return asyncio.run(self.ask(*args, **headers))

    def post(self, path, body, kind=FORM):
        whole = [piece(body, more=False)]
        return self.send(path, whole, content_length=len(body), content_type=kind)

    def statuses(self, path, senders):
        async def all_of_them():
            return [(await self.ask(path, **headers))[0] for headers in senders]

        return asyncio.run(all_of_them())


def piece(body, more=True):
    return {"type": "http.request", "body": body, "more_body": more}


@pytest.fixture
def site():
    return Site()


@pytest.mark.parametrize(("path", "kb"), [(WRITE, 256), ("/hooks/prolific/w/", 256), (API, 1024)])
def test_a_body_that_is_too_large_is_refused_unread(site, path, kb):
    status, text = site.post(path, b"x" * (kb * 1024 + 1))
    assert (status, f"{kb:,} KB" in text, site.reads, site.reached) == (413, True, 0, [])
    assert site.post(path, b"x" * (kb * 1024))[0] == 200


def test_the_longest_draft_fits_in_any_alphabet(site):
    form = {"text": "😀" * MAX_DRAFT_CHARACTERS, "typing": "{" * 500, "token": "x" * 64}
    assert site.post(WRITE, urlencode(form).encode())[0] == 200


def test_a_chunked_body_arrives_whole_or_is_cut_off_at_the_limit(site):
    site.send(WRITE, [piece(b"a="), piece(b"b", more=False)], transfer_encoding="chunked")
    status, _ = site.send(WRITE, [piece(b"x" * 65536)] * 100, transfer_encoding="chunked")
    assert (status, site.reads, site.reached) == (413, 2 + 5, [b"a=b"])


def test_half_a_body_never_reaches_a_page(site, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.01)
    assert site.send(WRITE, [piece(b"text=Once"), GONE], content_length=99) == []
    status, text = site.send(WRITE, [piece(b"text=Once")], content_length=99)
    assert (status, "seconds to arrive" in text, site.reached) == (408, True, [])


@pytest.mark.parametrize(("count", "status"), [(1000, 200), (1001, 400)])
def test_fields_are_counted_wherever_they_come(site, count, status):
    fields = {f"f{number}": "a&b" for number in range(count)}
    assert site.post(WRITE, urlencode(fields).encode())[0] == status
    assert site.post(WRITE, encode_multipart(BOUNDARY, fields), MULTIPART_CONTENT)[0] == status
    assert site.send(API, query=urlencode(fields))[0] == status


def test_an_upload_is_refused_and_a_story_about_one_is_not(site):
    with open(__file__, "rb") as file:  # noqa: PTH123
        status, text = site.post(API, encode_multipart(BOUNDARY, {"f": file}), MULTIPART_CONTENT)
    assert (status, json.loads(text)["reason"]) == (415, "upload")
    story = encode_multipart(BOUNDARY, {"text": 'Ann typed filename="x".'})
    assert site.post(WRITE, story, MULTIPART_CONTENT)[0] == 200


@pytest.mark.parametrize("body", [b"[" * 21 + b"]" * 21, b'{"a":' * 100_000], ids=len)
def test_deep_json_is_refused(site, body):
    status, text = site.post(API, body, f"{JSON}; charset=utf-8")
    assert (status, json.loads(text)["detail"]) == (400, "JSON may nest at most 20 levels deep.")


def depth_of(value):
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth_of, value), default=0) if isinstance(value, list) else 0


TRICKY = st.text('[]{}"\\é\n', max_size=6)


@given(st.recursive(TRICKY, lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner)))
def test_depth_is_measured_as_a_parser_would(value):
    body, depth = json.dumps([value], ensure_ascii=False).encode(), depth_of([value])
    check_json(body, depth)
    with pytest.raises(OverLimit):
        check_json(body, depth - 1)


@pytest.mark.parametrize(("strings", "status"), [(9998, 200), (9999, 400)])
def test_long_json_is_refused(site, strings, status):
    assert site.post(API, json.dumps([""] * strings).encode(), JSON)[0] == status


@pytest.mark.parametrize(
    ("path", "header", "value"),
    [
        (WRITE, "cookie", "csrftoken=x; participant={}"),
        ("/console/", "cookie", "sessionid={}"),
        (API, "authorization", "Token {}"),
    ],
)
def test_one_who_floods_is_refused_and_their_neighbour_is_not(site, path, header, value):
    senders = [{header: value.format(who)} for who in ["a"] * 1001 + ["b"]]
    assert site.statuses(path, senders) == [200] * 1000 + [429, 200]


def test_a_crowd_behind_one_address_is_never_refused_even_in_one_instant(site):
    newcomers = [{}] * 2000
    at_work = [{"cookie": f"participant={number}"} for number in range(2000)] * 5
    assert set(site.statuses(WRITE, newcomers + at_work)) == {200}


@given(st.integers(1, 30), st.integers(1, 100), st.integers(0, 3))
def test_a_bucket_gives_its_burst_and_then_its_rate(burst, per_second, pause):
    now = 1e6
    buckets = Buckets(limits.Rate(burst, per_second), clock=lambda: now)
    assert sum(buckets.take("a") for _ in range(40)) == burst
    now += pause
    assert sum(buckets.take("a") for _ in range(40)) == min(burst, pause * per_second)


def test_made_up_keys_neither_fill_the_memory_nor_free_a_flooder(monkeypatch):
    monkeypatch.setattr(rates, "MOST_KEYS", 100)
    buckets = Buckets(limits.Rate(2, 1), clock=lambda: 0)
    assert all(buckets.take(key) for key in ["flooder", "flooder", *range(1000)])
    assert (buckets.take("flooder"), len(buckets._full_at) <= 100) == (False, True)
