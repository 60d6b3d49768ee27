"""Takes a person's work out of play and of later releases. They keep their pay."""

from crowd.erasure import ask_erasure
from crowd.models import Assignment, Participant
from game.bonuses import settle_bonuses
from game.quality import apply_standing
from releases.models import Release
from stories.models import Story
from stories.services import set_story_status
from webapp.work.ending import cut_short


def withdraw(*, participant: Participant, erase: bool = False) -> list[Release]:
    """Returns the releases that already hold their work, which cannot change."""
    for assignment in participant.assignments.filter(status=Assignment.Status.ACTIVE):
        cut_short(assignment, Assignment.Status.LEFT)
    settle_bonuses(participant.study, leaving=participant)  # while their clues still count
    # Each step commits by itself, which keeps the game's lock order. The standing comes after the
    # stories, so that a withdrawal which was cut off is offered again.
    for story_id in participant.stories.values_list("pk", flat=True):
        set_story_status(story_id=story_id, status=Story.Status.WITHDRAWN)
    participant.drafts.filter(story=None).delete()
    participant.standing = Participant.Standing.WITHDRAWN
    participant.save(update_fields=["standing"])
    apply_standing(participant)
    if erase:
        ask_erasure(participant=participant)
    return releases_holding(participant)


def releases_holding(participant: Participant) -> list[Release]:
    return list(participant.releases.order_by("version"))
