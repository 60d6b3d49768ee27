"""An assignment's life after admission: the qualification, the work, and its end."""

from django.utils import timezone

from crowd import sql
from crowd.models import Assignment, Entry, Posting, Submission
from crowd.models.work import REWARD_OPEN
from crowd.money.budget import lock_budget
from crowd.money.ledger import Account, account_of

TRIES = 2
PRESENCE_SECONDS = 3
LONGEST_PAUSE = 300  # seconds between two signs of life that still count as work

Kind, Status = Entry.Kind, Assignment.Status


def note_activity(assignment: Assignment) -> None:
    """For pages. The caller holds the account."""
    now = timezone.now()
    assignment.seconds += min((now - assignment.seen_at).total_seconds(), LONGEST_PAUSE)
    assignment.seen_at = now


def note_presence(*, assignment: Assignment) -> None:
    """For what a page sends every second or so."""
    if (timezone.now() - assignment.seen_at).total_seconds() > PRESENCE_SECONDS:
        with account_of(assignment.pk) as account:
            note_activity(account.assignment)


def try_qualification(*, assignment_id: int, attempt: int, passed: bool) -> Assignment:
    """Count each attempt once, however often it is sent. Its time is paid, whatever the result."""
    with account_of(assignment_id) as account:
        own = account.assignment
        if own.is_active and not own.qualified and attempt == own.failed_tries:
            note_activity(own)
            own.qualified = passed
            own.failed_tries += not passed
            if passed or own.failed_tries == TRIES:
                account.earn_base(Kind.INTRO, own.terms.intro_pay)
            if own.failed_tries == TRIES:
                _end(account, Status.UNQUALIFIED)
    return own


def credit_story(account: Account) -> None:
    own = account.assignment
    own.stories_done += 1
    account.earn_base(Kind.STORY, own.terms.story_pay, own.stories_done)


def credit_waiting(account: Account, seconds: float) -> None:
    """Paid on the running total, so that many short waits round up only once."""
    own = account.assignment
    before = own.terms.wait_pay(own.waited)
    own.waited += seconds
    due = own.terms.wait_pay(own.waited)
    account.earn(Kind.WAITING, due - before, due)


def end_assignment(*, assignment_id: int, status: str) -> Assignment:
    with account_of(assignment_id) as account:
        if account.assignment.is_active:
            _end(account, status)
    return account.assignment


def note_submission(*, assignment_id: int, status: str) -> None:
    """Take in what the recruiter says. An approval is the reward's payment, whoever gave it."""
    with account_of(assignment_id) as account:
        own = account.assignment
        if own.submission == Submission.APPROVED or (
            status == Submission.ACTIVE and own.submission != status
        ):
            return  # an answer that a newer one has overtaken
        own.submission = status
        if status == Submission.APPROVED:
            _book_reward(account)
        elif not own.is_active:
            _release_base_pay(own)


def _end(account: Account, status: str) -> None:
    own = account.assignment
    own.status, own.ended_at = status, timezone.now()
    if status == Status.COMPLETED:  # also when the study ran out of work
        account.earn_base(Kind.GUARANTEE, own.base_left)
    elif own.posting_id:
        lock_budget(own.study_id)  # before the posting, as an admission has it
        sql.add(Posting, own.posting_id, {"places_held": -1})
    _release_base_pay(own)


def _release_base_pay(own: Assignment) -> None:
    # Prolific approves an open submission by itself in the end, so until then the money is held.
    if own.submission not in REWARD_OPEN:
        own.base_left = 0


def _book_reward(account: Account) -> None:
    own = account.assignment
    account.earn_base(Kind.GUARANTEE, own.base_left)
    if own.is_active:
        _end(account, Status.COMPLETED)
    reward = own.terms.reward
    account.pay(Kind.REWARD_PAID, reward, *own.study.charges.on(reward), ref="reward")
    lock_budget(own.study_id)  # before the payment, as a payout's confirmation has it
    own.payments.filter(kind="reward").exclude(state="failed").update(state="paid", note="")
