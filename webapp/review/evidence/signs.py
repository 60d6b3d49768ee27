import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby

from stories.words import APOSTROPHES, bare_word, fold, folded_words

Span = tuple[int, int]

_LETTERS = r"(?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d\u2060])+"
_WORD = re.compile(rf"{_LETTERS}(?:[{APOSTROPHES}]{_LETTERS})*")


class Kind(StrEnum):
    PERSONAL = "personal_data"
    SLUR = "slur"
    OFFENSIVE = "offensive"
    COPY = "copy"
    PASTED = "pasted"
    MACHINE = "machine_written"
    TYPING = "typing_record"
    CLUE = "clue"
    REPORT = "report"
    UNGUESSABLE = "unguessable"
    WRITER = "excluded_writer"
    PLAY = "play"
    SAMPLE = "sample"


@dataclass(frozen=True)
class Sign:
    kind: Kind
    weight: float  # from 0 to 1; it orders the queue
    summary: str  # never quotes the text, so that erasing a text erases it everywhere
    holds: bool = False  # keeps the story from play and releases until a person decides
    spans: Sequence[Span] = ()
    source: int = 0  # tells signs of one kind apart, such as a report's id


def words_in_place(text: str, names: Sequence[str]) -> list[tuple[str, Span]]:
    """The folded words and where they stand, without the names."""
    of_names = {word for name in names for word in folded_words(name)}
    words = ((bare_word(fold(match[0])), match.span()) for match in _WORD.finditer(text))
    return [(word, span) for word, span in words if word not in of_names]


def marked(text: str, **layers: Iterable[Span]) -> list[tuple[str, str]]:
    """Cut the text into pieces, each with the name of the last layer that covers it, if any."""
    cover = {at: name for name, spans in layers.items() for span in spans for at in range(*span)}
    pieces = groupby(enumerate(text), key=lambda item: cover.get(item[0], ""))
    return [("".join(character for _, character in piece), name) for name, piece in pieces]
