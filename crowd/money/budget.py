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
    while True:
        budgets, [study] = sql.together(_budget.ask(study_id, lock=True), _study.ask(study_id))
        if budgets:
            return budgets[0], study
        Budget.objects.get_or_create(study_id=study_id)


def budget_of(study: Study) -> Budget:
    return _budget.first(study.pk, lock=False) or Budget(study=study)


def free_money(study: Study) -> int:
    return study.cap - budget_of(study).committed(study)


def reserve(budget: Budget, study: Study, *, claim: int) -> None:
    """Promise more pay from a locked budget, unless with its fees it could pass the cap."""
    budget.claims += claim
    if (lack := budget.committed(study) - study.cap) > 0:
        raise Refused(f"The budget is {money(lack, study.currency)} short.", reason="budget")
    sql.update(budget, "claims")


def record(*, study_id: int, claims: int = 0, spent: int = 0) -> None:
    """Book what has happened, which no cap can refuse."""
    if claims or spent:
        sql.add(Budget, study_id, {"claims": claims, "spent": spent})
