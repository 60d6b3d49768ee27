"""Values that no database can hold or look up get a clear answer."""

import re
from html import unescape

import pytest
from django.urls import reverse

from tests.access.scene import send
from tests.access.table import Row

pytestmark = pytest.mark.django_db

HUGE = "9" * 30
FIRST_DAY, LAST_DAY = "0001-01-01T00:00:00%2B23:00", "9999-12-31T23:59:59-23:00"
# The method, address and data; the status, and words that the answer must hold.
CASES = [
    ("GET", "/api/participants/a%00b/", {}, 400, '"reason": "nul"'),
    ("GET", "/console/stories/story/?status__exact=%00", {}, 400, "NUL character"),
    ("POST", "/s/%00/", {"agree": "on"}, 400, "NUL character"),
    ("GET", "/api/studies/a.b/", {}, 404, '"There is no such route."'),
    ("GET", f"/api/studies/{HUGE}/dashboard/", {}, 404, '"There is no such route."'),
    ("GET", f"/api/studies/{HUGE}/", {}, 404, '"detail"'),
    ("GET", "/api/studies", {}, 301, ""),
    *(
        ("GET", f"/api/{query}={number}", {}, 400, "Ensure")
        for query in ("assignments/?posting", "rounds/?story", "payments/?payout", "cases/?id")
        for number in (HUGE, f"-{HUGE}", "1.5")
    ),
    *(
        ("GET", f"/api/{listing}/?{bound}={time}", {}, 400, "Ensure this value")
        for listing in ("log", "ledger")
        for bound, time in (("since", FIRST_DAY), ("until", LAST_DAY))
    ),
    ("GET", f"/console/crowd/study/$study/ledger_csv/?since={FIRST_DAY}", {}, 200, "<html"),
    ("GET", f"/console/admin/logentry/?action_time__gte={FIRST_DAY}", {}, 400, ""),
    ("GET", "/api/log/?since=2020-01-01T00:00:00%2B18:18", {}, 200, '"count":1'),
    ("GET", f"/console/jobs/job/?id__in={HUGE}", {}, 400, ""),
    ("GET", f"/console/auth/user/?id__in={HUGE}", {}, 400, ""),
    ("GET", "/console/search/?s=a&page=0", {}, 404, ""),
    ("POST", "/api/studies/$study/status/", {"status": "\ud800"}, 400, "not a valid choice"),
    ("POST", "/api/assignments/$assignment/award/", {"amount": 2**31, "ref": "a"}, 409, "at most"),
    (
        "POST",
        "/api/enquiries/$enquiry/answer/",
        {"answer": "a", "extra_pay": 2**31},
        409,
        "at most",
    ),
    ("POST", "/api/payouts/", {"study": "a\0b"}, 400, "Null characters"),
    ("POST", "/api/cases/", {"participant": "a\0b"}, 400, "Null characters"),
    ("POST", "/api/postings/", {"study": ["a"], "role": "play"}, 400, "Not a valid string"),
]


def test_each_gets_its_answer(scene):
    client = scene.client("admin")
    for method, address, data, status, words in CASES:
        response = send(client, method, Row(method, address, frozenset()).url(scene.names), data)
        assert (response.status_code, words in response.text) == (status, True), address


def test_every_filter_that_a_list_offers_is_allowed(scene):
    client, followed = scene.client("admin"), 0
    for listing in ("admin/logentry", "auth/user", "game/round", "crowd/participant"):
        links = re.findall(r'href="(\?\w+__[^"]+)"', client.get(f"/console/{listing}/").text)
        for link in {re.sub("=[^&]*", "", link): link for link in links}.values():
            assert client.get(f"/console/{listing}/{unescape(link)}").status_code == 200, link
            followed += 1
    assert followed >= 7


def test_a_draft_number_of_any_length_is_merely_unknown(scene):
    url = reverse("autosave", args=[scene.study.link_key])
    assert scene.client("participant").post(url, {"draft": "9" * 5000}).status_code == 404
