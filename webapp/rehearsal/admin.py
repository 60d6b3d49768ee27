"""What a paid study's admin does, through the services that the console calls."""

import time
from contextlib import suppress

from django.contrib.auth.models import User
from django.db.models import F

from crowd.errors import Refused
from crowd.models import Payment, Payout, Posting, Role, Study
from crowd.models.money import IN_FLIGHT
from crowd.money.budget import budget_of
from crowd.money.payouts import confirm_payout, release_payment
from crowd.postings import create_posting, set_posting_state
from crowd.recruiters.errors import RecruiterError
from crowd.services import set_study_status
from webapp.work.settling import Statement, prepare_payout, reconcile

PLACES_PER_STORY = 5  # more than are needed: work and money decide how many are offered
SETTLING_SECONDS = 180
CONFIRMED = (Payment.State.QUEUED, *IN_FLIGHT)


def publish_postings(study: Study, site: str) -> dict[str, Posting]:
    """One for each role. Earlier ones are paused, or their places would count against these."""
    for earlier in study.postings.filter(state=Posting.State.ACTIVE):
        set_posting_state(posting=earlier, state=Posting.State.PAUSED)
    postings, places = {}, min(10**6, PLACES_PER_STORY * study.target_stories + 100)
    for role in Role.values:
        posting = Posting(study=study, role=role, places=places, signed_links=role == Role.PLAY)
        create_posting(posting=posting, site=site)
        set_posting_state(posting=posting, state=Posting.State.ACTIVE)
        postings[role] = posting
    return postings


def close_postings(postings: dict[str, Posting]) -> None:
    for posting in postings.values():
        posting.refresh_from_db()
        set_posting_state(posting=posting, state=Posting.State.CLOSED)


class Paymaster:
    """Its methods read the database, so they are called in a thread."""

    def __init__(self, study: Study) -> None:
        self.study = Study.objects.get(pk=study.pk)
        self.payments = Payment.objects.filter(posting__study=study)
        self.highest_commitment = 0
        self.unknown: set[int] = set()
        self.released = 0

    def watch(self) -> None:
        committed = budget_of(self.study).committed(self.study)
        self.highest_commitment = max(self.highest_commitment, committed)
        # Every bonus is unknown for the length of its call; one with a note lost its answer.
        lost = self.payments.filter(state=Payment.State.UNKNOWN).exclude(note="")
        self.unknown.update(lost.values_list("pk", flat=True))

    def do_the_books(self, *, pay: bool) -> Statement | None:
        """None if the recruiter failed."""
        self.study.refresh_from_db()
        if pay:
            self._pay()
        with suppress(RecruiterError):
            statement = reconcile(study=self.study)
            self.watch()
            for payment in self.payments.filter(state=Payment.State.UNKNOWN):
                with suppress(Refused):  # too early, or paid after all
                    release_payment(payment=payment)
                    self.released += 1
            return statement
        return None

    def settle(self, *, close: bool) -> None:
        """See every payment through. With `close`, close the study and pay all that is owed."""
        if close:
            set_study_status(study=self.study, status=Study.Status.CLOSED)
        owed = self.study.assignments.filter(earned__gt=F("paid"))
        give_up_at = time.monotonic() + SETTLING_SECONDS
        while time.monotonic() < give_up_at:
            answered = self.do_the_books(pay=close)
            under_way = self.payments.filter(state__in=CONFIRMED).exists()
            if answered and not under_way and not (close and owed.exists()):
                return
            time.sleep(0.5)

    def _pay(self) -> None:
        with suppress(Refused):  # nothing is due, or an admin has made a preview of their own
            payout = prepare_payout(study=self.study)
            for name in ("rehearsal-bot", "rehearsal-second-bot"):
                if payout.state != Payout.State.CONFIRMED:
                    confirm_payout(payout=payout, admin_id=_signatory(name))


def _signatory(name: str) -> int:
    """A payout names who confirmed it. Nobody can sign in to this account."""
    locked = {"is_active": False, "password": "!"}
    return User.objects.get_or_create(username=name, defaults=locked)[0].pk
