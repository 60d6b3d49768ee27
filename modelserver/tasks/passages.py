"""A story as every model and shortcut sees it: with the names taken out.

Candidates are numbered by first mention and all read as one placeholder. So neither their
spelling nor their order in the file can change an answer, even a tied one.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field

from modelserver.records import LinkedRecord, StoryRecord
from modelserver.tasks.words import NameFinder, find_words, fold, split_words

NAME = "<name>"
NOBODY = -1

Scanned = list[tuple[re.Match[str], str | None]]  # each word, and the name that it starts


@dataclass(frozen=True, slots=True)
class Text:
    words: list[str]
    owners: list[int]  # for each word, the candidate that it names, or NOBODY
    written: list[str] = field(compare=False)  # with case, names and leading space, for showing

    def mentions(self) -> list[tuple[int, int]]:
        """The position and the candidate of each name."""
        return [(place, owner) for place, owner in enumerate(self.owners) if owner != NOBODY]


@dataclass(frozen=True, slots=True)
class Question:
    description: Text
    target: int  # NOBODY if the target is not a candidate


@dataclass(frozen=True, slots=True)
class Passage:
    story: Text
    candidates: list[str]
    questions: list[Question]
    links: dict[int, int]  # the candidate that a word of the story refers to, where labels say

    @property
    def length(self) -> int:
        """The words of its story and its descriptions."""
        return len(self.story.words) + sum(len(one.description.words) for one in self.questions)


def to_passage(record: StoryRecord) -> Passage:
    finder = NameFinder(record.names, split_words(record.story))
    story = _scan(record.story, finder)
    candidates = list(dict.fromkeys(name for _, name in story if name))
    # One absent name, such as a narrator's, is still an answer. Two cannot be told apart.
    if len(absent := [name for name in record.names if name not in candidates]) == 1:
        candidates += absent
    numbers = {name: number for number, name in enumerate(candidates)}

    def to_text(scanned: Scanned) -> Text:
        return Text(
            words=[NAME if name else fold(word[0]) for word, name in scanned],
            owners=[numbers.get(name, NOBODY) if name else NOBODY for _, name in scanned],
            written=[_space_before(word) + (name or word[0]) for word, name in scanned],
        )

    questions = [
        Question(to_text(_scan(expression.text, finder)), numbers.get(expression.target, NOBODY))
        for expression in record.expressions
    ]
    starts = [word.start() for word, _ in story]
    links: dict[int, int] = {}
    mentions = record.mentions if isinstance(record, LinkedRecord) else []
    # The shortest last, so that "her" in "her brother" keeps its own referent.
    for mention in sorted(mentions, key=lambda one: one.start - one.end):
        if mention.name in numbers:
            places = range(bisect_left(starts, mention.start), bisect_left(starts, mention.end))
            links |= dict.fromkeys(places, numbers[mention.name])
    return Passage(to_text(story), candidates, questions, links)


def questions_of(passages: Iterable[Passage]) -> list[Question]:
    return [question for passage in passages for question in passage.questions]


def _scan(text: str, finder: NameFinder) -> Scanned:
    words = find_words(text)
    return [(words[place], name) for place, name in finder.scan([word[0] for word in words])]


def _space_before(word: re.Match[str]) -> str:
    return " " if word.start() == 0 or word.string[word.start() - 1].isspace() else ""
