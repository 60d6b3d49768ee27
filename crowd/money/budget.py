"""The hard cap."""

from django.db.models import QuerySet

from crowd import sql
from crowd.errors import Refused
from crowd.models import Budget, Study
from crowd.money.amounts import money


@sql.Prepared
def _budget(study: int, *, lock: bool) -> QuerySet[Budget]:
    row = Budget.objects.filter(study=study)
    return row.select_for_update(no_key=True) if lock else row


@sql.Prepared
def _study(study: int) -> QuerySet[Study]:
    return Study.objects.filter(pk=study)


def lock_budget(study_id: int) -> tuple[Budget, Study]:
    """Take turns until the transaction ends. The study is read afresh, for its cap."""
    while not (budget := _budget.first(study_id, lock=True)):
        Budget.objects.get_or_create(study_id=study_id)
    return budget, _study(study_id)[0]


def budget_of(study: Study) -> Budget:
    return _budget.first(study.pk, lock=False) or Budget(study=study)


def free_money(study: Study) -> int:
    return study.cap - budget_of(study).committed(study)


def reserve(*, study_id: int, claim: int) -> None:
    """Promise this much more pay, unless with its fees it could pass the cap."""
    budget, study = lock_budget(study_id)
    budget.claims += claim
    if (lack := budget.committed(study) - study.cap) > 0:
        raise Refused(f"The budget is {money(lack, study.currency)} short.", reason="budget")
    sql.update(budget, "claims")


def record(*, study_id: int, claims: int = 0, spent: int = 0) -> None:
    """Book what has happened, which no cap can refuse."""
    if claims or spent:
        sql.add(Budget, study_id, {"claims": claims, "spent": spent})
