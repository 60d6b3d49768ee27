from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q

from crowd.models.fields import new_code, new_secret
from crowd.models.study import Study


class Participant(models.Model):
    """One person in one study. The row exists only once they have consented, as an adult."""

    class Standing(models.TextChoices):
        ORDINARY = "ordinary"
        TRUSTED = "trusted"  # a reviewer's word, which outweighs every automatic flag
        EXCLUDED = "excluded"
        WITHDRAWN = "withdrawn"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    standing = models.CharField(max_length=9, choices=Standing, default=Standing.ORDINARY)
    token = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    pseudonym = models.CharField(max_length=10, unique=True, default=new_code, editable=False)
    completion_code = models.CharField(max_length=10, default=new_code, editable=False)
    consent_version = models.PositiveIntegerField(editable=False)
    consented_at = models.DateTimeField(auto_now_add=True)

    recruiter_id = models.CharField(max_length=100, blank=True, editable=False)
    # A keyed hash of that id, which still knows a second visit once the id is erased.
    fingerprint = models.CharField(max_length=64, blank=True, editable=False)
    erasure_asked = models.BooleanField(default=False, editable=False)

    own_assignments: list[Any]  # on a worker's page: as they were when it began, the latest first

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["fingerprint"], condition=~Q(fingerprint=""), name="one_row_a_person"
            )
        ]
        permissions = [("see_recruiter_id", "Can see recruiters' ids")]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def may_work(self) -> bool:
        return self.standing not in (self.Standing.EXCLUDED, self.Standing.WITHDRAWN)


class Consent(models.Model):
    """That a person confirmed their age, agreed to this version, and licensed their work."""

    participant = models.ForeignKey(
        Participant, models.PROTECT, related_name="consents", db_index=False
    )
    version = models.PositiveIntegerField()
    given_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "version"], name="consent_once")
        ]

    def __str__(self) -> str:
        return f"Version {self.version}"


class Enquiry(models.Model):
    class Kind(models.TextChoices):
        PROBLEM = "problem", "Something went wrong"
        DISPUTE = "dispute", "I disagree with my pay or a decision"

    participant = models.ForeignKey(Participant, models.PROTECT, related_name="enquiries")
    kind = models.CharField(max_length=7, choices=Kind)
    text = models.TextField(max_length=2000)
    sent_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField()
    answer = models.TextField(max_length=2000, blank=True)
    answered_at = models.DateTimeField(null=True)
    answered_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    class Meta:
        verbose_name_plural = "enquiries"

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} from {self.participant}"
