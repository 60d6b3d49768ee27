"""What a worker is told about an exclusion, unless the reviewer writes something else."""

from webapp.review.evidence.signs import Kind
from webapp.review.models import Case

_NOT_OWN = "The story does not appear to be your own writing."
_OFFENSIVE = "The story has language that we cannot publish."
OF_A_STORY = {
    Kind.PERSONAL: "The story has details that could identify a real person.",
    Kind.SLUR: _OFFENSIVE,
    Kind.OFFENSIVE: _OFFENSIVE,
    Kind.COPY: "The story is very close to one that we already had.",
    Kind.PASTED: _NOT_OWN,
    Kind.MACHINE: _NOT_OWN,
    Kind.CLUE: "We cannot publish a clue that a player gave for the story. You did nothing wrong.",
    Kind.REPORT: "A player reported the story, and a reviewer agreed.",
    Kind.UNGUESSABLE: "Players could not tell the story's characters apart.",
}
OF_A_PARTICIPANT = {
    Kind.CLUE: "A clue of yours has personal details or language that we cannot publish.",
    Kind.PLAY: "Your clues or guesses did not pass our quality checks.",
}
GENERAL = "A reviewer found that this work does not follow the study's instructions."


def default_reason(case: Case) -> str:
    """The one that goes with the weightiest evidence."""
    reasons = OF_A_STORY if case.story_id else OF_A_PARTICIPANT
    kinds = (Kind(finding.kind) for finding in case.findings.all())
    return next((reasons[kind] for kind in kinds if kind in reasons), GENERAL)
