"""The audit log of staff actions. It is Django's own, which the console's forms also write."""

from django.contrib.admin.models import CHANGE, LogEntry
from django.db.models import Model
from django.http import HttpRequest
from rest_framework.request import Request


def log_action(request: HttpRequest | Request, subject: Model, message: str) -> None:
    """The log outlives erasure, so a message names people by pseudonym only."""
    assert request.user.pk is not None
    LogEntry.objects.log_actions(request.user.pk, [subject], CHANGE, message)
