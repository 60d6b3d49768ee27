"""A fair sample of the expressions that a model got wrong."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from modelserver.analysis.exam import Exam, Item
from modelserver.analysis.subsets import overlap

MAX_ERRORS_SHOWN = 200
MAX_STORY_WORDS_SHOWN = 600
SURE = 0.8


def browse_errors(
    exam: Exam, hits: np.ndarray, probabilities: Sequence[Sequence[float]]
) -> dict[str, Any]:
    wrong = np.flatnonzero(~hits).tolist()
    tags = {number: _tags(exam, number, probabilities[number]) for number in wrong}
    sample = random.Random(0).sample(wrong, min(len(wrong), MAX_ERRORS_SHOWN))
    sample.sort(key=lambda number: -max(probabilities[number], default=0))
    return {
        "count": len(wrong),
        "tags": dict(Counter(tag for its_tags in tags.values() for tag in its_tags)),
        "shown": [
            {**_describe(exam.items[number], probabilities[number]), "tags": tags[number]}
            for number in sample
        ],
    }


def _tags(exam: Exam, number: int, probabilities: Sequence[float]) -> list[str]:
    item, easy = exam.items[number], any(hits[number] for hits in exam.shortcuts.values())
    applies = {
        "sure": max(probabilities, default=0) >= SURE,
        "shortcut": easy,
        "no_shortcut": not easy,
        "no_overlap": not overlap(item),
        "unnamed": item.expression.target not in item.passage.candidates,
    }
    return [tag for tag, holds in applies.items() if holds]


def _describe(item: Item, probabilities: Sequence[float]) -> dict[str, Any]:
    story, candidates = item.passage.story, item.passage.candidates
    answer = int(np.argmax(probabilities)) if candidates else None
    roles = {answer: "answer"} | {
        number: "target" for number, name in enumerate(candidates) if name == item.expression.target
    }
    words = list(zip(story.written, story.owners, strict=True))[:MAX_STORY_WORDS_SHOWN]
    return {
        "id": item.record.id,
        "text": item.expression.text,
        "target": item.expression.target,
        "answer": None if answer is None else candidates[answer],
        "probabilities": {
            name: round(float(chance), 3)
            for name, chance in zip(candidates, probabilities, strict=False)
        },
        "story": [
            ["".join(word for word, _ in run), role]
            for role, run in groupby(words, key=lambda word: roles.get(word[1], ""))
        ],
        "words_left_out": len(story.words) - len(words),
    }
