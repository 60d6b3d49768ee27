"""Marks a release's hard expressions, and counts the marks for its card."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import QuerySet

from game.models import Judge, ModelGuess, Round
from game.rules.hardness import Attempt, deciding, is_hard

OUTCOMES = {True: "hard", False: "not_hard", None: "undecided"}


def attempts_at(rounds: QuerySet[Round]) -> dict[int, Attempt | None]:
    """By round, the guess that counts."""
    guesses = ModelGuess.objects.filter(round__in=rounds).order_by("judge__published_at", "judge")
    attempts = defaultdict(list)
    for row in guesses.values_list("round", "judge__name", "correct", "saw_story"):
        attempts[row[0]].append(Attempt(*row[1:]))
    return {round_id: deciding(own) for round_id, own in attempts.items()}


def marks(attempt: Attempt | None, *, right: int, wrong: int, verified: bool) -> dict[str, Any]:
    """An expression's fields. Without a model's guess, all are null."""
    return {
        "hard": is_hard(attempt, right=right, wrong=wrong, verified=verified),
        "judge": attempt and attempt.judge,
        "judge_right": attempt and attempt.right,
        "judge_saw_story": attempt and attempt.saw_story,
    }


class HardCounts:
    def __init__(self) -> None:
        self.by_judge: defaultdict[str | None, Counter[str]] = defaultdict(Counter)

    def add(self, expression: dict[str, Any]) -> None:
        remembered = expression["judge_right"] and expression["judge_saw_story"]
        outcome = "trained_on_story" if remembered else OUTCOMES[expression["hard"]]
        self.by_judge[expression["judge"]][outcome] += 1

    def summary(self) -> dict[str, Any]:
        judges = Judge.objects.filter(name__in=[name for name in self.by_judge if name])
        columns = [*OUTCOMES.values(), "trained_on_story"]
        return {
            "judges": [
                {"name": judge.name, "trained_on": judge.trained_on}
                | {column: self.by_judge[judge.name][column] for column in columns}
                for judge in judges.order_by("pk")
            ],
            "not_guessed": self.by_judge[None].total(),
        }
