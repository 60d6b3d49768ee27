"""A paid study in full swing, with one of everything that an address can name."""

import base64
import hmac
import json
from contextlib import contextmanager
from urllib.parse import urlencode

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test import Client

from crowd.enquiries import send_enquiry
from crowd.models import Assignment, Enquiry, HookSecret, Posting
from crowd.money.fairness import award
from crowd.postings import create_posting
from crowd.views import COOKIE
from game.models import Round
from modelserver.jobs.models import Job
from modelserver.jobs.published.services import publish
from modelserver.report.pages import FORMAT
from releases.services import make_release
from tests.console.office import Staff
from tests.review.desk import rule
from tests.support.paid import Lab, Worker
from tests.support.world import Person, clear_caches, make_story, make_study, play_story
from webapp.console.accounts import _signer
from webapp.rehearsal.browser import HIDDEN_INPUT
from webapp.review.cases import case_of
from webapp.work import trials

PASSWORD = "plum-lantern-47"
HOOK_SECRET = "the-hook-secret"


class Scene:
    """The participant is writing a story, and has been paid for a game."""

    def __init__(self):
        self.lab = lab = Lab(stories=3, budget=123_456, stories_per_game=1, hourly_floor=1100)
        self.study = study = lab.study
        writing, playing = lab.post("write"), lab.post("play")
        self.worker = Worker(lab, playing, "ID-OF-THE-PLAYER")
        first, second = self.worker.player(), Worker(lab, playing).player()
        first.go_on()
        second.go_on()
        play_story(first, second)
        paid, person = self.worker.open("finish/").assignment, first.participant
        send_enquiry(participant=person, kind="problem", text="My lamp went out")
        self.names = self._money(paid) | self._research() | self._other_studies()
        self.names |= self._at_work(writing, playing) | self._review() | self._published()
        round = Round.objects.filter(describer=first.id).first()
        self.names |= {
            **{"study": study.pk, "slug": study.slug, "key": study.link_key},
            **{"person": person.pk, "pseudonym": person.pseudonym, "assignment": paid.pk},
            **{"round": round.pk, "story": round.story_id, "enquiry": Enquiry.objects.get().pk},
            **{"protocol": study.protocols.get().pk, "account": Staff("researcher").user.pk},
            **{"password": PASSWORD, "setup": _signer().sign("setup"), "unknown": "unknown"},
            "study_type": ContentType.objects.get_for_model(study).pk,
            "log": LogEntry.objects.log_actions(lab.admin.pk, [study], 2, single_object=True).pk,
            "workspace": HookSecret.objects.create(workspace="w", secret=HOOK_SECRET).workspace,
        }
        # What must not be seen, and by whom it may be.
        self.secrets = {
            "ID-OF-THE-PLAYER": {"admin"},
            person.completion_code: {"admin"},
            "My lamp went out": {"admin"},
            "1,234.56": {"admin"},
            "123456": {"admin"},
            person.pseudonym: {"admin", "reviewer"},
            round.clue: {"admin", "reviewer"},
            round.story.text[:200]: {"admin", "reviewer"},
            playing.key: {"admin"},
            "The job's log": {"admin", "researcher"},
            "The job's report": {"admin", "researcher"},
            **{secret: set() for secret in (person.token, study.salt, HOOK_SECRET)},
        }

    def _money(self, paid):
        payout = self.lab.confirm()
        Assignment.objects.filter(pk=paid.pk).update(seconds=3600, submission_id="signed")
        payment = payout.payments.exclude(assignment=paid).first()
        payout.payments.filter(assignment=paid).update(state="failed")
        award(assignment=paid, amount=1, ref="more")
        draft = Posting(study=self.study, role="play")
        create_posting(posting=draft, site="http://testserver")
        return {
            **{"payout": payout.pk, "payment": payment.pk, "preview": self.lab.preview().pk},
            **{"entry": paid.entries.first().pk, "draft_posting": draft.pk},
        }

    def _research(self):
        release = make_release(study=self.study)
        job = Job.objects.create(release=release, log="The job's log")
        job.run.save("run.zip", ContentFile(b"PK"))
        return {"release": release.pk, "job": job.pk, "model": job.model}

    def _published(self):
        job = Job.objects.create(release_id=self.names["release"], status="succeeded", run="run")
        job.report_page.save("report.html", ContentFile(b"The job's report"))
        job.report_data.save("report.json", ContentFile(json.dumps({"format": FORMAT})))
        return {"trained_job": job.pk, "published": publish(job=job, studies=[self.study]).pk}

    def _other_studies(self):
        rehearsed = make_study(origin="bot")
        trials._log_of(rehearsed).parent.mkdir(exist_ok=True)
        trials._log_of(rehearsed).touch()
        self.outsider = Person(rehearsed, practised=False).participant
        return {"rehearsed": rehearsed.pk, "paused": make_study(status="paused").pk}

    def _at_work(self, writing, playing):
        writer, other = (Worker(self.lab, writing).enter() for _ in range(2))
        self.participant = Worker(self.lab, playing, writer.id).player().participant
        newcomer = Worker(self.lab, writing, "NEWCOMER")
        return {
            **{"posting": writing.pk, "posting_key": writing.key},
            "draft": writer.page.context["draft"].pk,
            "others_draft": other.page.context["draft"].pk,
            "ticket": dict(HIDDEN_INPUT.findall(newcomer.open(newcomer.link).text))["ticket"],
        }

    def _review(self):
        kept, waiting = make_story(self.study), case_of(make_story(self.study))
        decision = rule("keep", kept)
        return {"decision": decision.pk, "case": waiting.pk, "case_version": waiting.version}

    def client(self, role, **options):
        if role not in ("participant", "outsider"):
            return staff_client(role, **options)
        client = Client(**options)
        client.cookies[COOKIE] = getattr(self, role).token
        return client


def staff_client(role, **options):
    client = Client(**options)
    if role != "anonymous":
        client.force_login(user := account(role))
        User.objects.filter(pk=user.pk).update(is_active=role != "deactivated")
    return client


def cookies_of(client):
    return "; ".join(f"{cookie.key}={cookie.value}" for cookie in client.cookies.values())


def account(role):
    """The deactivated one was an admin."""
    user = Staff({"deactivated": "admin", "roleless": None}.get(role, role)).user
    user.set_password(PASSWORD)
    user.save()
    return user


def send(client, method, url, data):
    """Every request has Prolific's signature of one event, which is good for that event only."""
    digest = hmac.digest(HOOK_SECRET.encode(), b'1{"resource_id": "signed"}', "sha256")
    headers = {"X-Prolific-Request-Signature": base64.b64encode(digest).decode()}
    headers["X-Prolific-Request-Timestamp"] = "1"
    if url.startswith(("/api/", "/hooks/")):
        body, kind = json.dumps(data), "application/json"
    else:
        body, kind = urlencode(data), "application/x-www-form-urlencoded"
    return client.generic(method, url, "" if method == "GET" else body, kind, headers=headers)


def stored():
    """Every row, but for those that a mere visit or failed sign-in may write."""
    with connection.cursor() as cursor:
        rows = {}
        for model in apps.get_models(include_auto_created=True):
            if model._meta.app_label not in ("sessions", "axes", "contenttypes"):
                cursor.execute(f'SELECT * FROM "{model._meta.db_table}" ORDER BY 1')
                rows[model._meta.label] = cursor.fetchall()
    return rows


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    clear_caches()
