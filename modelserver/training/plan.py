"""Decides what a run reads, in what order and how often. The same seed gives the same plan."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from modelserver.errors import BadInput
from modelserver.network.base import Recipe
from modelserver.network.batch import group_passages
from modelserver.records import StoryRecord
from modelserver.tasks.files import read_file
from modelserver.tasks.passages import NOBODY, Passage, questions_of, to_passage

PRIMER = Path(__file__).parents[1] / "primer/stories.jsonl"
PRIMER_UNTIL = 5_000  # expressions of one's own. Less of the primer is read the nearer they come.
PRIMER_WORDS = 2  # at most, in units of the recipe's max_words
PRETRAINING_WORDS = 0.6  # likewise
SORTED_BATCHES = 32  # so many are drawn at once and sorted by length, to spare padding


@dataclass(frozen=True)
class Stage:
    label: str
    epochs: list[list[Passage]]
    validation: Sequence[Passage] = ()
    keeps_best: bool = False
    stops_early: bool = False

    @property
    def words(self) -> int:
        return sum(map(_words, self.epochs))


def learnable(records: Sequence[StoryRecord], *, links: bool) -> list[Passage]:
    """The passages that teach something, less the questions whose target is no candidate."""
    passages = []
    for passage in map(to_passage, records):
        questions = [one for one in passage.questions if one.target != NOBODY]
        if questions or (links and passage.links):
            passages.append(replace(passage, questions=questions))
    return passages


def take_share(passages: list[Passage], share: float, seed: int) -> list[Passage]:
    """A smaller share is part of a larger one, so that a curve over them is smooth."""
    if not passages:
        raise BadInput("No story to train on mentions the target of any of its expressions.")
    return _shuffled(passages, seed)[: math.ceil(share * len(passages))]


def draw_primer(train: Sequence[Passage], recipe: Recipe, seed: int) -> list[Passage]:
    need = 1 - len(questions_of(train)) / PRIMER_UNTIL
    if need <= 0:
        return []
    primer = _shuffled(learnable(read_file(PRIMER), links=False), seed)
    return _up_to(
        primer, min(1, 1.25 * need) * min(_words(primer), PRIMER_WORDS * recipe.max_words)
    )


def plan_pretraining(
    passages: list[Passage], recipe: Recipe, epochs: int | None, seed: int
) -> Stage:
    if recipe.is_pretrained and epochs is None:
        drawn = _up_to(_shuffled(passages, seed), PRETRAINING_WORDS * recipe.max_words)
        return Stage("pretraining", [drawn])
    return Stage("pretraining", [passages] * (epochs or _affordable_epochs(passages, recipe)))


def plan_training(
    train: list[Passage],
    primer: list[Passage],
    validation: list[Passage],
    recipe: Recipe,
    epochs: int | None,
) -> Stage:
    """The primer is read once, a part in each epoch, so that the end does not unlearn it."""
    count = epochs or _affordable_epochs(train, recipe)
    return Stage(
        "training",
        [train + primer[number::count] for number in range(count)],
        validation,
        keeps_best=not recipe.is_pretrained,
        stops_early=not recipe.is_pretrained and epochs is None,
    )


def draw_batches(passages: Sequence[Passage], size: int, seed: str) -> list[list[Passage]]:
    mixed = _shuffled(passages, seed)
    batches: list[list[Passage]] = []
    for start in range(0, len(mixed), pool := SORTED_BATCHES * size):
        alike = sorted(mixed[start : start + pool], key=lambda passage: passage.length)
        batches += group_passages(alike, size)
    random.Random(seed).shuffle(batches)
    return batches


def _affordable_epochs(passages: Sequence[Passage], recipe: Recipe) -> int:
    return max(1, min(recipe.max_epochs, round(recipe.max_words / _words(passages))))


def _up_to(passages: list[Passage], words: float) -> list[Passage]:
    before = accumulate((passage.length for passage in passages), initial=0)
    return [passage for passage, read in zip(passages, before, strict=False) if read < words]


def _words(passages: Sequence[Passage]) -> int:
    return sum(passage.length for passage in passages)


def _shuffled(passages: Sequence[Passage], seed: int | str) -> list[Passage]:
    return random.Random(seed).sample(passages, len(passages))
