"""Accuracy on the easier and harder parts of the data."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from modelserver.analysis.baselines import shared_words
from modelserver.analysis.exam import Exam, Item
from modelserver.analysis.intervals import share
from modelserver.tasks.passages import Text

MAX_SUBSETS = 12

Subset = tuple[int, str]  # its place in the table, and its label


def overlap(item: Item) -> int:
    """How many different content words the expression shares with its story."""
    story = item.passage.story
    shared = shared_words(story, item.question.description)
    return len({word for word, hit in zip(story.words, shared, strict=True) if hit})


def _band(number: int, starts: Sequence[int]) -> Subset:
    place = bisect_right(starts, number) - 1
    if place == len(starts) - 1:
        return place, f"{starts[place]} or more"
    low, high = starts[place], starts[place + 1] - 1
    return place, str(low) if low == high else f"{low} to {high}"


def _length(text: Text) -> int:
    return sum(word[0].isalnum() or len(word) > 1 for word in text.words)


def _field(name: str) -> Callable[[Item], Subset | None]:
    def subset(item: Item) -> Subset | None:
        value = item.fields.get(name)
        if isinstance(value, bool):
            return 0, "yes" if value else "no"
        return (0, value[:60]) if isinstance(value, str) and value else None

    return subset


DIVISIONS: dict[str, Callable[[Item], Subset | None]] = {
    "overlap": lambda item: _band(overlap(item), (0, 1, 2, 3)),
    "story_length": lambda item: _band(_length(item.passage.story), (0, 100, 150, 200, 300)),
    "expression_length": lambda item: _band(_length(item.question.description), (0, 4, 7, 11)),
    **{name: _field(name) for name in ("mode", "kind", "solved_without_story", "hard")},
}


def score_subsets(exam: Exam, hits: np.ndarray, shortcut: np.ndarray) -> dict[str, list[Any]]:
    """For each division that the data allows, its largest subsets."""
    tables = {}
    for name, divide in DIVISIONS.items():
        subsets = [divide(item) for item in exam.items]
        rows = []
        for subset, count in sorted(Counter(filter(None, subsets)).most_common(MAX_SUBSETS)):
            chosen = np.array([one == subset for one in subsets])
            rows.append(
                {
                    "label": subset[1],
                    "examples": count,
                    "accuracy": share(hits[chosen], exam.stories[chosen]),
                    "shortcut": float(shortcut[chosen].mean()),
                }
            )
        if rows:
            tables[name] = rows
    return tables
