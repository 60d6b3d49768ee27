from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.db.models import Q

from crowd.models.study import Study
from crowd.models.work import Assignment, Posting


class Budget(models.Model):
    """A study's running totals. Whoever promises money locks this row and checks the cap."""

    study = models.OneToOneField(Study, models.PROTECT, primary_key=True, related_name="totals")
    claims = models.BigIntegerField(default=0)  # of assignments and postings, before fees
    spent = models.BigIntegerField(default=0)  # with fees and tax

    def __str__(self) -> str:
        return f"Budget of {self.study}"

    def committed(self, study: Study) -> int:
        return self.spent + study.charges.gross(self.claims)


def _refuse_change(*arguments: Any, **options: Any) -> NoReturn:
    raise TypeError("The ledger is only ever added to.")


class Entries(models.QuerySet):
    update = delete = _refuse_change


class Entry(models.Model):
    """A line of the ledger."""

    class Kind(models.TextChoices):
        INTRO = "intro", "Consent and instructions"
        STORY = "story", "Base pay for stories"
        GUARANTEE = "guarantee", "The rest of the base pay"
        WAITING = "waiting", "Waiting"
        BONUS = "bonus", "Bonuses for verified clues"
        HARD_BONUS = "hard_bonus", "Bonuses for hard clues"
        TOP_UP = "top_up", "Top-up to the hourly floor"
        AWARD = "award", "Extra pay from the researchers"
        UNEARNED = "unearned", "Approved on the recruiter's site"
        REWARD_PAID = "reward_paid", "Paid as the reward"
        BONUS_PAID = "bonus_paid", "Paid as a bonus"
        FEE = "fee", "The recruiter's fee"
        TAX = "tax", "Tax on the fee"

    study = models.ForeignKey(Study, models.PROTECT, related_name="entries", db_index=False)
    # None where the recruiter paid somebody whom the study never admitted.
    assignment = models.ForeignKey(
        Assignment, models.PROTECT, null=True, related_name="entries", db_index=False
    )
    kind = models.CharField(max_length=11, choices=Kind)
    ref = models.CharField(max_length=80, blank=True)  # what it is for, which is booked only once
    amount = models.PositiveBigIntegerField()
    currency = models.CharField(max_length=3)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = Entries.as_manager()

    class Meta:
        verbose_name, verbose_name_plural = "ledger entry", "ledger"
        indexes = [models.Index(fields=["study", "kind"], name="entries_by_kind")]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "kind", "ref"], name="booked_once"),
            models.UniqueConstraint(
                fields=["kind", "ref"], condition=Q(assignment=None), name="stray_booked_once"
            ),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    save = delete = _refuse_change


PAID = (Entry.Kind.REWARD_PAID, Entry.Kind.BONUS_PAID)
SPENT = (*PAID, Entry.Kind.FEE, Entry.Kind.TAX)


def _staff() -> models.ForeignKey:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")


class Payout(models.Model):
    """The payments that an admin previewed, and confirms together."""

    class State(models.TextChoices):
        PREVIEW = "preview"
        NEEDS_APPROVAL = "needs_approval", "Needs a second admin"
        CONFIRMED = "confirmed"
        CANCELLED = "cancelled"

    study = models.ForeignKey(Study, models.PROTECT, related_name="payouts")
    state = models.CharField(max_length=14, choices=State, default=State.PREVIEW)
    amount = models.PositiveBigIntegerField()
    charges = models.PositiveBigIntegerField("fees and tax, as expected")
    created_at = models.DateTimeField(auto_now_add=True)
    confirmed_by = _staff()
    approved_by = _staff()

    def __str__(self) -> str:
        return f"Payout {self.pk}"

    @property
    def total(self) -> int:
        return self.amount + self.charges


class Payment(models.Model):
    class Kind(models.TextChoices):
        REWARD = "reward"
        BONUS = "bonus"

    class State(models.TextChoices):
        PROPOSED = "proposed"
        QUEUED = "queued"
        UNKNOWN = "unknown"  # it may have gone out, so it is never sent again
        SENT = "sent"  # accepted, but not yet seen in the worker's account
        PAID = "paid"
        FAILED = "failed"  # certainly not paid: the next payout has it again

    payout = models.ForeignKey(Payout, models.PROTECT, related_name="payments")
    posting = models.ForeignKey(Posting, models.PROTECT, related_name="payments", db_index=False)
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="payments")
    kind = models.CharField(max_length=6, choices=Kind)
    state = models.CharField(max_length=8, choices=State, default=State.PROPOSED)
    amount = models.PositiveBigIntegerField()
    fee = models.PositiveBigIntegerField()
    tax = models.PositiveBigIntegerField()
    sent_at = models.DateTimeField(null=True)
    check_at = models.DateTimeField(null=True)  # when to ask the recruiter about it again
    note = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["posting", "state"], name="payments_by_state")]
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "kind"],
                condition=~Q(state__in=["paid", "failed"]),
                name="one_payment_under_way",
            )
        ]

    def __str__(self) -> str:
        return f"Payment {self.pk}"

    @property
    def total(self) -> int:
        return self.amount + self.fee + self.tax


IN_FLIGHT = (Payment.State.UNKNOWN, Payment.State.SENT)
UNDER_WAY = (Payment.State.PROPOSED, Payment.State.QUEUED, *IN_FLIGHT)
