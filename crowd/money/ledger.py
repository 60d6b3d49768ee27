"""The only way in which an assignment's money changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from crowd import sql
from crowd.models import Assignment, Entry, Study
from crowd.money import budget

Kind = Entry.Kind


@sql.Prepared
def _locked(assignment: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=assignment).select_for_update(no_key=True)


class Account:
    """A locked assignment, and the entries that this transaction adds to it."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.entries: list[Entry] = []
        self.spent = 0

    def earn(self, kind: str, amount: int, ref: object = "") -> None:
        self._book(kind, amount, ref)
        self.assignment.earned += amount

    def earn_base(self, kind: str, amount: int, ref: object = "") -> None:
        self.assignment.base_left -= amount
        self.earn(kind, amount, ref)

    def pay(self, kind: str, amount: int, fee: int, tax: int, ref: object) -> None:
        """Book money that has left the recruiter's account, even if it was not owed."""
        self.earn(Kind.UNEARNED, max(0, amount - self.assignment.owed), ref)
        for part, sum_ in ((kind, amount), (Kind.FEE, fee), (Kind.TAX, tax)):
            self._book(part, sum_, ref)
        self.assignment.paid += amount
        self.spent += amount + fee + tax

    def _book(self, kind: str, amount: int, ref: object) -> None:
        if amount:
            own = self.assignment
            entry = Entry(study_id=own.study_id, assignment_id=own.pk, kind=kind, ref=str(ref))
            entry.amount, entry.currency = amount, own.terms.currency
            self.entries.append(entry)


@contextmanager
def account_of(assignment_id: int) -> Iterator[Account]:
    """Saves the changes at the end. A new promise that the budget lacks undoes them all.

    Earning what was reserved leaves the claim as it is, so that it takes no study-wide lock.
    """
    with transaction.atomic(savepoint=False):
        [assignment] = _locked(assignment_id)
        claim, before = assignment.claim, vars(assignment).copy()
        account = Account(assignment)
        yield account
        if changed := [name for name, old in before.items() if vars(assignment)[name] != old]:
            sql.update(assignment, *changed)
        if account.entries:
            sql.append(*account.entries)
        growth = assignment.claim - claim
        if growth > 0 and not account.spent:
            budget.reserve(*budget.lock_budget(assignment.study_id), claim=growth)
        else:
            budget.record(study_id=assignment.study_id, claims=growth, spent=account.spent)


@transaction.atomic
def book_stray_reward(*, study: Study, reward: int, ref: str) -> None:
    """The recruiter has paid somebody who was never admitted."""
    budget.lock_budget(study.pk)
    if not Entry.objects.filter(assignment=None, kind=Kind.REWARD_PAID, ref=ref).exists():
        fee, tax = study.charges.on(reward)
        parts = {Kind.REWARD_PAID: reward, Kind.FEE: fee, Kind.TAX: tax}
        Entry.objects.bulk_create(
            Entry(study=study, kind=kind, amount=amount, currency=study.currency, ref=ref)
            for kind, amount in parts.items()
        )
        budget.record(study_id=study.pk, spent=reward + fee + tax)
