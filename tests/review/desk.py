"""Written stories, staff and decisions for the review tests."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from crowd.admission import enrol
from stories.models import Draft
from tests.support.world import NAMES, make_story, story_text
from webapp.console.roles import save_staff
from webapp.review.cases import case_of
from webapp.review.decisions import decide

EMAIL = " Write to amara.k@example.com today."


def written(study, extra="", *, writer=None, text=None, names=NAMES, typing=None, seconds=400):
    """A story as an honest writer leaves it, unless told otherwise."""
    writer = writer or enrol(study=study)
    story = make_story(study, writer=writer, text=(text or story_text()) + extra, names=names)
    record = {"typed": len(story.text), "pasted": 0, "pastes": 0, "deleted": 0, "seconds": 1}
    record = record | {"left": 0} | typing if typing else record if typing is None else {}
    now = timezone.now()
    Draft.objects.create(writer=writer, names=names, story=story, held_until=now, typing=record)
    Draft.objects.filter(story=story).update(started_at=now - timedelta(seconds=seconds))
    return story


def staff(role):
    user, _ = User.objects.get_or_create(username=role)
    save_staff(user=user, role=role)
    return user


def client_of(role):
    client = Client()
    client.force_login(staff(role))
    return client


def rule(verdict, *subjects, reason=""):
    versions = {case.pk: case.version for case in map(case_of, subjects)}
    return decide(versions=versions, verdict=verdict, reason=reason, by=staff("reviewer"))


def status(story):
    story.refresh_from_db()
    return story.status


def kinds(subject):
    return {finding.kind for finding in case_of(subject).findings.all()} - {"sample"}
