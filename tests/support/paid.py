"""A paid study against the stand-in, and workers who come through its real pages."""

import itertools
import json
import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

from django.contrib.auth.models import User
from django.test import Client

from crowd.models import Assignment, Posting
from crowd.money.budget import budget_of
from crowd.money.payouts import confirm_payout
from crowd.postings import create_posting, set_posting_state
from crowd.qualification import right_answers
from crowd.selectors import recent_study
from tests.support.world import Person, make_study, story_text
from webapp.audit import find_problems
from webapp.rehearsal.browser import HIDDEN_INPUT
from webapp.standin import TOKEN, WORKSPACE_ID
from webapp.work.settling import prepare_payout, reconcile, tend_posting

# Two stories to write pay 0.40 + 2 × 1.00; two to play, 0.40 + 2 × 0.40.
PAID = {
    "budget": 100_000,
    "hourly_pay": 1200,
    "contact": "The lab",
    "stories_per_writer": 2,
    "stories_per_game": 2,
    "qualification": True,
    "screen_players": False,
}
_numbers = itertools.count(1)


def leave_card(path, standin):
    path.write_text(json.dumps({"url": standin.url, "token": TOKEN, "workspace": WORKSPACE_ID}))


class Lab:
    def __init__(self, standin=None, stories=0, **settings):
        source = (
            {"recruiter": "stand_in", "origin": "bot"} if standin else {"recruiter": "external"}
        )
        self.standin, self.study = standin, make_study(stories, **{**PAID, **source, **settings})
        self.admin = User.objects.create_superuser(f"admin-{next(_numbers)}")

    def post(self, role, places=50, **fields):
        posting = Posting(study=self.study, role=role, places=places, **fields)
        create_posting(posting=posting, site="http://testserver")
        set_posting_state(posting=posting, state="active")
        tend_posting(posting)
        return posting

    def tend(self, *, landed=True):
        recent_study.cache_clear()
        self.study.refresh_from_db()
        if self.standin and landed:
            self.standin.land_bonuses()
        return reconcile(study=self.study)

    def preview(self):
        return prepare_payout(study=self.study)

    def confirm(self):
        payout = self.preview()
        confirm_payout(payout=payout, admin_id=self.admin.pk)
        return payout

    def pay(self):
        """Send, and then see it arrive."""
        self.tend()
        payout = self.confirm()
        self.tend()
        self.tend()
        return payout

    def totals(self):
        return self.standin.totals(*self.study.postings.values_list("remote_id", flat=True))

    def assert_books_balance(self):
        assert find_problems() == []
        if self.standin:
            assert self.tend().agrees
            assert budget_of(self.study).spent == self.totals()["total"] <= self.study.cap


class Worker:
    def __init__(self, lab, posting, recruiter_id=None):
        self.lab, self.posting, self.client = lab, posting, Client()
        self.base = f"/s/{lab.study.link_key}/"
        if lab.standin:
            ticket = lab.standin.take(posting.remote_id, recruiter_id)
            self.id, self.submission = ticket["participant_id"], ticket["submission_id"]
            self.link = ticket["url"]
        else:
            self.id = recruiter_id or f"ID{next(_numbers):06}"
            self.link = f"{posting.link}?participantId={self.id}"

    @property
    def assignment(self):
        return Assignment.objects.get(participant__recruiter_id=self.id, role=self.posting.role)

    @property
    def text(self):
        return unescape(self.page.text)

    def open(self, page):
        self.page = self.client.get(page if "://" in page else self.base + page, follow=True)
        return self

    def submit(self, **fields):
        hidden = {name: unescape(value) for name, value in HIDDEN_INPUT.findall(self.page.text)}
        self.page = self.client.post(self.page.request["PATH_INFO"], hidden | fields, follow=True)
        return self

    def consent(self):
        self.open(self.link)
        return self.submit(agree="on") if 'name="agree"' in self.text else self

    def enter(self):
        return self.consent().submit(**right_answers(self.posting.role))

    def write(self, stories=None):
        for _ in range(stories or self.posting.terms.stories):
            draft = self.page.context["draft"]
            while (page := self.submit(text=story_text(draft.names)).page).status_code == 422:
                assert [problem.code for problem in page.context["problems"]] != ["too_late"]
        return self

    def player(self):
        self.enter()
        person = Person(self.lab.study, self.assignment.participant)
        person.worker = self
        return person

    def go_back(self):
        """Follow the page's button to the stand-in."""
        url = re.search(r'href="(http://127[^"]+)"', self.text)[1]
        self.lab.standin.complete(self.submission, parse_qs(urlsplit(url).query)["cc"][0])
        return self

    def complete(self):
        return self.enter().write().go_back()

    def received(self):
        return self.lab.totals()["by_participant"].get(self.id, 0)
