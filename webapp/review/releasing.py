from contextlib import suppress

from crowd.errors import Refused
from crowd.models import Study
from releases.models import Release
from releases.services import make_release
from webapp.review.evidence.signs import Kind
from webapp.review.models import Finding
from webapp.review.screening import catch_up

TRIES = 3


class Overtaken(Exception):
    """Something was held or withdrawn while the release was written, and may be in it."""


def make_screened_release(*, study: Study) -> Release:
    """Make a release that holds nothing unscreened, also while workers keep adding to the study."""
    holds = _screen_and_count_holds(study)

    def require_no_new_hold() -> None:
        nonlocal holds
        before, holds = holds, _screen_and_count_holds(study)
        if holds != before:
            raise Overtaken

    for _ in range(TRIES):
        with suppress(Overtaken):
            return make_release(study=study, last_check=require_no_new_hold)
    raise Refused("New work keeps being held for review. Try again, or close the study first.")


def _screen_and_count_holds(study: Study) -> tuple[int, ...]:
    catch_up(study)
    holds = Finding.objects.filter(case__study=study, holds=True)
    return (
        holds.exclude(kind=Kind.REPORT).count(),  # a report holds its story as it is made
        study.stories.filter(status="withdrawn").count(),
        study.participants.filter(standing="withdrawn").count(),
    )
