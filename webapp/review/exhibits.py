"""What a reviewer sees of a case. Marks are worked out afresh, so that no text is stored twice."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Q

from game.models import Guess, Round
from stories.models import Story
from webapp.review.cases import is_withdrawn
from webapp.review.evidence.authorship import boilerplate
from webapp.review.evidence.content import content_signs
from webapp.review.evidence.copies import fingerprint, shared_runs
from webapp.review.evidence.signs import Kind, Span, marked
from webapp.review.models import Case
from webapp.review.players import Estimate, estimates

MOST_ROWS = 30


@dataclass(frozen=True)
class Passage:
    text: str
    marks: list[Span]
    shared: list[Span]  # with the story beside it

    def pieces(self) -> list[tuple[str, str]]:
        return marked(self.text, shared=self.shared, found=self.marks)


@dataclass(frozen=True)
class Clue:
    round: int
    clue: Passage
    target: str
    describer: str | None
    right: int
    wrong: int


@dataclass(frozen=True)
class GuessMade:
    round: int
    clue: str
    name: str
    correct: bool
    mode: str


@dataclass(frozen=True)
class Exhibits:
    text: Passage | None
    original_id: int | None
    original: Passage | None
    typing: dict[str, int]
    estimates: list[Estimate]
    clues: list[Clue]
    guesses: list[GuessMade]


def exhibits(case: Case) -> Exhibits:
    if not (story := case.story):
        person = case.subject.pk
        clues = _clues(case, Q(describer=person))
        return Exhibits(None, None, None, {}, estimates(person), clues, _guesses(person))
    original = _original(case)
    return Exhibits(
        text=_compared(story, original),
        original_id=original.pk if original else None,
        original=_compared(original, story) if original else None,
        typing=_typing(story),
        estimates=[],
        clues=_clues(case, Q(story=story)),
        guesses=[],
    )


def _sources(case: Case, kind: Kind) -> list[int]:
    return [finding.source for finding in case.findings.all() if finding.kind == kind]


def _original(case: Case) -> Story | None:
    story = Story.objects.filter(pk__in=_sources(case, Kind.COPY)).first()
    return None if story is None or is_withdrawn(story) else story


def _passage(text: str, names: Sequence[str], shared: Sequence[Span] = ()) -> Passage:
    signs = [*content_signs(text, names), *boilerplate(text)]
    return Passage(text, sorted(span for sign in signs for span in sign.spans), list(shared))


def _compared(story: Story, other: Story | None) -> Passage:
    theirs = fingerprint(other.text, other.names) if other else b""
    return _passage(story.text, story.names, shared_runs(story.text, story.names, theirs))


def _typing(story: Story) -> dict[str, int]:
    if not (draft := getattr(story, "draft", None)):
        return {}
    return draft.typing | {
        "characters": len(story.text),
        "server_seconds": round((story.created_at - draft.started_at).total_seconds()),
        "repeats_refused": draft.repeats_refused,
    }


def _clues(case: Case, which: Q) -> list[Clue]:
    """The flagged ones, then the latest."""
    rounds = Round.objects.filter(which).exclude(clue="").order_by("-pk")
    rounds = rounds.exclude(describer__participant__standing="withdrawn")
    rounds = rounds.select_related("story", "describer__participant")
    flagged = _sources(case, Kind.CLUE)
    return [
        Clue(
            round=round.pk,
            clue=_passage(round.clue, round.story.names),
            target=round.target,
            describer=str(round.describer) if round.describer else None,
            right=round.right,
            wrong=round.wrong,
        )
        for round in [*rounds.filter(pk__in=flagged), *rounds.exclude(pk__in=flagged)[:MOST_ROWS]]
    ]


def _guesses(player: int) -> list[GuessMade]:
    latest = Guess.objects.filter(guesser=player).order_by("-pk")[:MOST_ROWS]
    rows = latest.values_list("round", "round__clue", "name", "correct", "mode")
    return [GuessMade(*row) for row in rows]
