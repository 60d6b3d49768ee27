"""The hard cap."""

from crowd import sql
from crowd.errors import Refused
from crowd.models import Budget, Study
from crowd.money.amounts import money


def lock_budget(study_id: int) -> tuple[Budget, Study]:
    """Take turns until the transaction ends. The study is read afresh, for its cap."""
    budget, _ = Budget.objects.select_for_update(no_key=True).get_or_create(study_id=study_id)
    return budget, Study.objects.get(pk=study_id)


def budget_of(study: Study) -> Budget:
    return Budget.objects.filter(study=study).first() or Budget(study=study)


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
