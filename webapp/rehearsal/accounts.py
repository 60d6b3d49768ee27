"""Sets the ledger against the stand-in's own records."""

from collections import Counter
from typing import Any

from django.db.models import Sum

from crowd.models import Entry, Study
from webapp.work.settling import SPENDING


def compare_accounts(study: Study, theirs: dict[str, Any], *, all_due: bool) -> dict[str, Any]:
    """In minor units. `all_due` says that nobody should still be owed anything."""
    sums = dict(study.entries.values_list("kind").annotate(Sum("amount")))
    ledger = {item: sums.get(kind, 0) for item, kind in SPENDING.items()}
    stand_in = {item: theirs.get(item, 0) for item in SPENDING}
    received = Counter(theirs.get("by_participant", {}))
    earned, paid = Counter[str](), Counter[str]()
    by_person = study.entries.values_list("assignment__participant__recruiter_id", "kind")
    for person, kind, amount in by_person.annotate(Sum("amount")):
        if kind in (Entry.Kind.REWARD_PAID, Entry.Kind.BONUS_PAID):
            paid[person] += amount
        elif kind not in (Entry.Kind.FEE, Entry.Kind.TAX, Entry.Kind.UNEARNED):
            earned[person] += amount
    spent = max(sum(ledger.values()), sum(stand_in.values()))
    found = {
        "currency": study.currency,
        "ledger": {**ledger, "total": sum(ledger.values())},
        "stand_in": {**stand_in, "total": sum(stand_in.values())},
        "totals_agree": ledger == stand_in and not theirs.get("pending"),
        "people_agree": paid == received,
        "people_paid": len(received),
        "paid_twice": len(received - earned),
        "unpaid": len(earned - received),
        "cap": study.cap,
        "highest_spend": spent,  # spending only grows
    }
    sound = found["totals_agree"] and found["people_agree"] and not found["paid_twice"]
    return found | {"sound": sound and spent <= study.cap and not (all_due and found["unpaid"])}
