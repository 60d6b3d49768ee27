from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from crowd.models.fields import new_secret, whole_number
from crowd.models.people import Participant
from crowd.models.study import Role, Study
from crowd.money.terms import ROUNDING_MARGIN, Terms


class OnTerms(models.Model):
    role = models.CharField(max_length=5, choices=Role)
    fixed_terms = models.JSONField(default=dict, editable=False)

    class Meta:
        abstract = True

    @cached_property
    def terms(self) -> Terms:
        return Terms(**self.fixed_terms)


class Posting(OnTerms):
    """A call for writers or for players, at fixed pay. Prolific knows it as a study."""

    class State(models.TextChoices):
        DRAFT = "draft"
        ACTIVE = "active"
        PAUSED = "paused"
        CLOSED = "closed"

    study = models.ForeignKey(Study, models.PROTECT, related_name="postings")
    key = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    state = models.CharField(max_length=6, choices=State, default=State.DRAFT, editable=False)
    places = whole_number(20, 1, 1_000_000, "The most people who may complete it.")
    places_held = models.IntegerField(default=0, editable=False)  # changed under the budget's lock
    site = models.CharField(max_length=200, editable=False)  # where workers reach this server
    created_at = models.DateTimeField(auto_now_add=True)

    signed_links = models.BooleanField(
        default=False, help_text="Prolific's secure URL, which only some workspaces have."
    )
    completion_code = models.SlugField(
        blank=True,
        db_index=False,
        help_text="The other site's code for this project. Without it, each person gets their own.",
    )
    completion_url = models.URLField(
        "completion link",
        max_length=500,
        blank=True,
        help_text="The other site's link for those who finish. XXXX in it becomes their id.",
    )

    # What the recruiter last confirmed. The state and places above are what the admin wants.
    remote_id = models.CharField(max_length=100, blank=True, editable=False)
    remote_status = models.CharField(max_length=30, blank=True, editable=False)
    places_offered = models.PositiveIntegerField(default=0, editable=False)
    # Open submissions of people who were not admitted; strays are those that await review.
    outsiders = models.PositiveIntegerField(default=0, editable=False)
    strays = models.PositiveIntegerField(default=0, editable=False)
    asked_to_return = models.JSONField(default=list, editable=False)  # fingerprints
    hold_up = models.CharField(max_length=200, blank=True, editable=False)
    problem = models.TextField(blank=True, editable=False)
    leased_until = models.DateTimeField(default=timezone.now, editable=False)
    list_again_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return f"{self.get_role_display()} for {self.study.slug} ({self.pk})"

    @property
    def claim(self) -> int:
        """What the budget holds for its strays, whom Prolific may yet pay."""
        return self.strays * (self.terms.reward + ROUNDING_MARGIN)

    @property
    def link(self) -> str:
        return self.site + reverse("join", args=[self.study.link_key, self.key])


class Submission(models.TextChoices):
    """Where an assignment stands with a recruiter that pays its reward."""

    ACTIVE = "active"
    AWAITING = "awaiting", "Awaiting review"
    APPROVED = "approved"
    RETURNED = "returned"
    TIMED_OUT = "timed_out"
    REJECTED = "rejected"


HOLDS_PLACE = ["active", "completed"]
REWARD_OPEN = (Submission.ACTIVE, Submission.AWAITING)
# The ids that paying needs are there, and not erased.
PAYABLE = ~Q(participant__recruiter_id="") & (Q(submission="") | ~Q(submission_id=""))


class Assignment(OnTerms):
    """One person's job as a writer or as a player, and its account."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        COMPLETED = "completed"
        LEFT = "left", "Left early"
        ABSENT = "absent", "Went away"
        UNQUALIFIED = "unqualified", "Did not qualify"
        STOPPED = "stopped", "Stopped by the staff"

    study = models.ForeignKey(Study, models.PROTECT, related_name="assignments", db_index=False)
    participant = models.ForeignKey(
        Participant, models.PROTECT, related_name="assignments", db_index=False
    )
    posting = models.ForeignKey(Posting, models.PROTECT, null=True, related_name="assignments")
    protocol_version = models.PositiveIntegerField()
    status = models.CharField(max_length=11, choices=Status, default=Status.ACTIVE)
    qualified = models.BooleanField(default=False)
    failed_tries = models.PositiveSmallIntegerField(default=0)
    stories_done = models.PositiveIntegerField(default=0)

    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)  # at the task, reading and waiting included
    waited = models.FloatField(default=0)

    submission_id = models.CharField(max_length=100, blank=True)
    submission = models.CharField(max_length=9, choices=Submission, blank=True)
    news = models.BooleanField(default=False)  # a webhook says that the submission has changed

    # Sums of its ledger entries, and what it can still earn.
    earned = models.PositiveIntegerField(default=0)
    paid = models.PositiveIntegerField(default=0)
    base_left = models.PositiveIntegerField(default=0)
    bonus_left = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["study", "role", "status"], name="assignments_by_status"),
            models.Index(fields=["seen_at"], condition=Q(status="active"), name="at_work"),
            models.Index(fields=["study"], condition=Q(bonus_left__gt=0), name="bonus_pending"),
            models.Index(fields=["submission_id"], name="assignments_by_submission"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["participant", "role"], name="each_role_once"),
            models.CheckConstraint(condition=Q(paid__lte=models.F("earned")), name="paid_earned"),
        ]

    def __str__(self) -> str:
        return f"{self.participant} ({self.role})"

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.ACTIVE

    @property
    def owed(self) -> int:
        return self.earned - self.paid

    @property
    def claim(self) -> int:
        """What the budget holds for it, before fees: all that is owed or can still be earned."""
        terms = self.terms
        waiting = terms.wait_pay(terms.wait_seconds) - terms.wait_pay(self.waited)
        most = self.owed + self.base_left + self.bonus_left + (waiting if self.is_active else 0)
        return most + ROUNDING_MARGIN if most or (self.is_active and terms.claim) else 0


class HookSecret(models.Model):
    """Prolific signs all of a workspace's webhooks with one secret."""

    workspace = models.CharField(max_length=100, primary_key=True)
    secret = models.CharField(max_length=500)

    def __str__(self) -> str:
        return self.workspace
