"""How often answers are right, and how often a blind guess would be."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from modelserver.records import StoryRecord
from modelserver.tasks.passages import NOBODY, Passage, questions_of


def accuracy(passages: Sequence[Passage], answers: Iterable[int]) -> float:
    return fmean(
        answer == question.target != NOBODY
        for question, answer in zip(questions_of(passages), answers, strict=True)
    )


def chance(records: Sequence[StoryRecord]) -> float:
    return fmean(1 / len(record.names) for record in records for _ in record.expressions)
