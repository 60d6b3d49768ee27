"""A story as every model and shortcut sees it: with the names taken out.

Candidates are numbered by first mention and all read as one placeholder. So neither their
spelling nor their order in the file can change an answer, even a tied one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from modelserver.records import StoryRecord
from modelserver.tasks.words import NameFinder, split_words

NAME = "<name>"
NOBODY = -1


@dataclass(frozen=True, slots=True)
class Text:
    words: list[str]
    owners: list[int]  # for each word, the candidate that it names, or NOBODY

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


def to_passage(record: StoryRecord) -> Passage:
    words = split_words(record.story)
    finder = NameFinder(record.names, words)
    story = list(finder.scan(words))
    candidates = list(dict.fromkeys(name for _, name in story if name))
    # One absent name, such as a narrator's, is still an answer. Two cannot be told apart.
    if len(absent := [name for name in record.names if name not in candidates]) == 1:
        candidates += absent
    numbers = {name: number for number, name in enumerate(candidates)}

    def to_text(scanned: Sequence[tuple[str, str | None]]) -> Text:
        return Text(
            words=[NAME if name else word for word, name in scanned],
            owners=[numbers.get(name, NOBODY) if name else NOBODY for _, name in scanned],
        )

    questions = [
        Question(
            description=to_text(list(finder.scan(split_words(expression.text)))),
            target=numbers.get(expression.target, NOBODY),
        )
        for expression in record.expressions
    ]
    return Passage(to_text(story), candidates, questions)


def questions_of(passages: Iterable[Passage]) -> list[Question]:
    return [question for passage in passages for question in passage.questions]
