"""What Epithet asks of a source of workers."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass

from crowd.errors import Refused
from crowd.models import Assignment, Posting, Study


@dataclass(frozen=True)
class Visitor:
    recruiter_id: str
    submission_id: str = ""


@dataclass(frozen=True)
class Exit:
    """The way back to the recruiter."""

    code: str = ""
    url: str = ""


class Recruiter:
    """By itself, the open link: nobody is identified, and nothing is posted or paid."""

    name = "the researchers"

    def __init__(self, study: Study) -> None:
        self.study = study

    def unready(self) -> list[str]:
        """What the admin must put right before publishing."""
        return ["An open link needs no posting. To pay people, choose a recruiter."]

    def identify(self, posting: Posting, query: Mapping[str, str]) -> Visitor:
        raise Refused("This study has an open link.", reason="bad_link")

    def exit_for(self, assignment: Assignment) -> Exit:
        return Exit(assignment.participant.completion_code) if assignment.stories_done else Exit()

    def exit_unfinished(self) -> Exit:
        return Exit()

    def tell(self, assignment: Assignment, message: str) -> None:
        """Send the person a message, where the recruiter has a way to."""


def fingerprint(study: Study, recruiter_id: str) -> str:
    return hmac.new(study.salt.encode(), recruiter_id.lower().encode(), "sha256").hexdigest()


def id_in(query: Mapping[str, str], *names: str) -> str:
    """The first of these parameters that the link has, in any letter case."""
    given = {name.lower(): value.strip() for name, value in query.items()}
    value = next((given[name.lower()] for name in names if given.get(name.lower())), "")
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", value, re.ASCII):
        fault = "was not filled in" if value else "is missing"
        raise Refused(
            f"Your id ({names[0]}) {fault} in this link. "
            "Please open the study from the site that sent you.",
            reason="bad_link",
        )
    return value
