"""A member of staff, who uses the console and the API."""

import csv
import io
from html import unescape

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from tests.support.paid import Worker
from webapp.console.roles import save_staff
from webapp.rehearsal.browser import HIDDEN_INPUT


def url(page, subject):
    return reverse(f"admin:crowd_{page}", args=[subject.pk])


def log():
    return [entry.change_message for entry in LogEntry.objects.order_by("pk")]


def rows(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode())))


def writer(lab, posting, recruiter_id=None):
    """Has completed the posting, for 2.40."""
    worker = Worker(lab, posting, recruiter_id)
    return worker.complete() if lab.standin else worker.enter().write()


class Staff:
    def __init__(self, role):
        self.user, self.client = User(username=f"{role}{User.objects.count()}"), Client()
        save_staff(user=self.user, role=role)
        self.client.force_login(self.user)

    def read(self, page, subject, **query):
        response = self.client.get(url(page, subject), query)
        assert response.status_code == 200
        return unescape(response.text)

    def press(self, page, subject, **fields):
        response = self.client.post(url(page, subject), fields, follow=True)
        assert response.status_code == 200
        return unescape(response.text)

    def hidden_on(self, page, subject):
        return dict(HIDDEN_INPUT.findall(self.read(page, subject)))

    def get(self, path, **query):
        response = self.client.get(f"/api/{path}/", query)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, expect=200, method="post", **data):
        response = getattr(self.client, method)(f"/api/{path}/", data, "application/json")
        assert response.status_code == expect, response.text
        return response.json()
