"""Three questions on a short story, which show that somebody can do the task."""

import random
from collections.abc import Mapping
from typing import NamedTuple

from crowd.models import Role

STORY = (
    "Priya repairs boats down at the harbour. Her brother Omar has never learned to swim, so he "
    "stays on the quay and sells coffee. Lena bought his very first cup, and has come back every "
    "morning since. Jonas only ever comes to photograph the gulls."
)


class Question(NamedTuple):
    text: str
    answer: str
    others: tuple[str, ...]


_READING = [
    Question("Who is “the loyal customer”?", "Lena", ("Priya", "Omar", "Jonas")),
    Question("Who is “the one who keeps out of deep water”?", "Omar", ("Priya", "Lena", "Jonas")),
]
QUESTIONS: dict[str, list[Question]] = {
    Role.PLAY: [
        *_READING,
        Question(
            "Which clue would make any reader of the story pick Priya?",
            "the ship mechanic",
            ("the nice person", "the one by the sea", "the blue banana"),
        ),
    ],
    Role.WRITE: [
        *_READING,
        Question(
            "Which sentence would let a reader tell a new character, Sam, from the others?",
            "Sam is painting the lighthouse.",
            ("Sam was there too.", "Sam and the others went home.", "Everyone knew Sam."),
        ),
    ],
}


def shuffled_questions(role: str, seed: int) -> list[tuple[str, list[str]]]:
    rng = random.Random(seed)
    return [
        (question.text, rng.sample([question.answer, *question.others], 1 + len(question.others)))
        for question in QUESTIONS[role]
    ]


def right_answers(role: str) -> dict[str, str]:
    """By form field."""
    return {f"q{number}": question.answer for number, question in enumerate(QUESTIONS[role])}


def count_wrong(role: str, answers: Mapping[str, object]) -> int:
    return sum(answers.get(field) != answer for field, answer in right_answers(role).items())
