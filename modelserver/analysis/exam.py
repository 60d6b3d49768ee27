"""The expressions that a report scores, with all that is known of each but a model's answer."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from modelserver.analysis.baselines import BASELINES
from modelserver.checksums import sha256_of
from modelserver.jsonl import read_jsonl
from modelserver.records import Expression, StoryRecord
from modelserver.tasks.files import find_files, split_of_file
from modelserver.tasks.passages import NOBODY, Passage, Question, to_passage
from modelserver.tasks.splits import read_for_scoring


class _AnnotatedExpression(Expression):
    model_config = ConfigDict(extra="allow")


class _AnnotatedLine(BaseModel):
    story: str
    expressions: list[_AnnotatedExpression] = []


@dataclass(frozen=True)
class Item:
    story_number: int
    record: StoryRecord
    passage: Passage
    expression: Expression
    question: Question
    fields: dict[str, Any]  # what its line says beside the text and the target


class Exam:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.split, self.records = read_for_scoring(path)
        self.passages = [to_passage(record) for record in self.records]
        splits = {record.split for record in self.records} | {None}
        files = [file for file in find_files(path) if split_of_file(file) in splits]
        self.checksums = [sha256_of(file) for file in files]
        fields = _other_fields(files)
        self.items = [
            Item(number, record, passage, one, question, fields.get((record.story, one.text), {}))
            for number, (record, passage) in enumerate(
                zip(self.records, self.passages, strict=True)
            )
            for one, question in zip(record.expressions, passage.questions, strict=True)
        ]
        self.stories = np.array([item.story_number for item in self.items])
        self.shortcuts = {
            name: self.mark(
                shortcut(one.passage.story, one.question.description) for one in self.items
            )
            for name, shortcut in BASELINES.items()
        }

    def mark(self, answers: Iterable[int]) -> np.ndarray:
        """For each expression, whether its answer is right."""
        pairs = zip(self.items, answers, strict=True)
        return np.array([answer == item.question.target != NOBODY for item, answer in pairs])

    def marks_by_story(self, hits: np.ndarray) -> list[str]:
        """Such as "1101" for a story whose third expression was answered wrongly."""
        starts = np.flatnonzero(np.diff(self.stories)) + 1
        return ["".join(map(str, part)) for part in np.split(hits.astype(int), starts)]

    def fingerprint(self) -> str:
        """Equal for two exams only if they ask the same in the same order."""
        digest = hashlib.sha256()
        for record in self.records:
            digest.update(record.model_dump_json(include={"story", "expressions"}).encode())
        return digest.hexdigest()


def _other_fields(files: list[Path]) -> dict[tuple[str, str], dict[str, Any]]:
    return {
        (line.story, expression.text): expression.model_extra or {}
        for file in files
        if file.suffix == ".jsonl"
        for _, line in read_jsonl(file, _AnnotatedLine)
        for expression in line.expressions
    }
