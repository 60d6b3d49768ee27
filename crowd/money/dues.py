"""How what an assignment is owed can be paid just now."""

from dataclasses import dataclass

from crowd.models import Assignment, Entry
from crowd.models.work import REWARD_OPEN


@dataclass(frozen=True)
class Dues:
    reward: int = 0
    bonus: int = 0


def dues_of(assignment: Assignment) -> Dues:
    """Base pay goes as the reward where the recruiter can still approve it, else as a bonus."""
    owed, reward = assignment.owed, assignment.terms.reward
    completed = assignment.status == Assignment.Status.COMPLETED
    if assignment.is_active:
        return Dues()
    if assignment.submission in REWARD_OPEN:
        # Part pay waits for the return: an open submission may yet be approved in full.
        return Dues(reward, owed - reward) if completed and owed >= reward else Dues()
    if completed and not assignment.submission and owed >= reward and _lacks_reward(assignment):
        return Dues(reward, owed - reward)  # on another site, by the admin's hand
    return Dues(bonus=owed)


def _lacks_reward(assignment: Assignment) -> bool:
    return not (assignment.paid and assignment.entries.filter(kind=Entry.Kind.REWARD_PAID).exists())
