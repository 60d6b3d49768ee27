"""Bonuses, costs and balances. Fees are rounded for each reward and for each batch of bonuses."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from webapp.standin.records import Charge, Payment, Quote, Refusal, Study
from webapp.standin.store import Store
from webapp.standin.submissions import HOLDS_A_PLACE

OPENING_BALANCE = 100_000_000  # cents in each workspace


def quote_bonuses(store: Store, study: Study, csv: str) -> Quote:
    took_part = store.submissions_of(study.id)
    known = {id: each.id for each in took_part for id in (each.id, each.participant)}
    rows = [re.fullmatch(r"([^,]+),(\d{1,9}(?:\.\d\d?)?)", line) for line in csv.split()]
    lines = [(row[1], int(Decimal(row[2]) * 100)) for row in rows if row]
    if not lines or len(lines) < len(rows) or not all(cents for _, cents in lines):
        raise Refusal({"csv_bonuses": ["Each line must be an id and an amount, as in abc,1.50."]})
    if strangers := [id for id, _ in lines if id not in known]:
        raise Refusal({"csv_bonuses": [f"Not in this study: {', '.join(strangers)}."]})
    charge = study.standin_rates.charge(sum(cents for _, cents in lines))
    lines = [(known[id], cents) for id, cents in lines]
    return store.quotes.put(Quote(study=study.id, lines=lines, charge=charge))


def pay_bonuses(store: Store, quote: Quote, delay: float) -> None:
    """Like Prolific, this does not ask whether the quote was paid before."""
    require_funds(store, store.studies[quote.study], quote.charge.total)
    store.payments.put(Payment(quote=quote, due=store.now() + delay))


def land_bonuses(store: Store, due_by: float) -> None:
    for payment in [each for each in store.payments if not each.landed and each.due <= due_by]:
        for id, cents in payment.quote.lines:
            store.submissions[id].bonus_payments.append(cents)
            store.submissions.put(store.submissions[id])
        payment.landed = True
        store.payments.put(payment)


def spent(store: Store, study_ids: list[str]) -> tuple[Charge, Charge]:
    """On approved rewards, and on bonuses that have landed."""
    prices = {id: price(store.studies[id]) for id in study_ids}
    approved = [each for each in store.submissions_of(*study_ids) if each.status == "APPROVED"]
    landed = [each.quote.charge for each in _payments(store, study_ids) if each.landed]
    return _sum(prices[each.study_id] for each in approved), _sum(landed)


def totals(store: Store, study_ids: list[str]) -> dict:
    """For the given studies, or for all."""
    study_ids = study_ids or list(store.studies.rows)
    rewards, bonuses = spent(store, study_ids)
    payments = _payments(store, study_ids)
    earned: Counter[str] = Counter()
    for each in store.submissions_of(*study_ids):
        reward = store.studies[each.study_id].reward if each.status == "APPROVED" else 0
        earned[each.participant] += reward + sum(each.bonus_payments)
    return {
        "rewards": rewards.amount,
        "bonuses": bonuses.amount,
        "fees": rewards.fees + bonuses.fees,
        "tax": rewards.vat + bonuses.vat,
        "total": rewards.total + bonuses.total,
        "pending": sum(each.quote.charge.amount for each in payments if not each.landed),
        "by_participant": dict(+earned),
        "pay_calls": len(payments),
    }


def available_balance(store: Store, workspace_id: str) -> int:
    """A running study sets aside the price of all its places; a stopped one, of those taken."""
    balance = OPENING_BALANCE
    for study in store.studies:
        if study.workspace == workspace_id and study.status != "UNPUBLISHED":
            taken = sum(each.status in HOLDS_A_PLACE for each in store.submissions_of(study.id))
            places = taken if study.status == "COMPLETED" else study.total_available_places
            balance -= places * price(study).total
            balance -= sum(each.quote.charge.total for each in _payments(store, [study.id]))
    return balance


def require_funds(store: Store, study: Study, cents: int) -> None:
    if cents > available_balance(store, study.workspace):
        raise Refusal("The workspace has insufficient funds.")


def price(study: Study) -> Charge:
    return study.standin_rates.charge(study.reward)


def _payments(store: Store, study_ids: list[str]) -> list[Payment]:
    return [each for each in store.payments if each.quote.study in study_ids]


def _sum(charges: Iterable[Charge]) -> Charge:
    parts = list(charges)
    return Charge(**{name: sum(getattr(c, name) for c in parts) for name in Charge.model_fields})
