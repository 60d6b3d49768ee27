"""Training steps of the whole `amore` network, on synthetic stories that are already batched."""

import random
from collections.abc import Callable
from itertools import cycle, islice

import torch

from modelserver.benchmark.workload import Size
from modelserver.network.base import Sizes
from modelserver.network.vocabulary import MAX_WORDS, SPECIAL_WORDS
from modelserver.records import StoryRecord
from modelserver.tasks.passages import Passage, to_passage
from modelserver.training.guesser import Design, Guesser
from modelserver.training.loop import learn

NAMES = ["Ann", "Bob", "Mary", "Tom"]  # each has one expression
DESCRIPTION_WORDS = (3, 12)
DISTINCT_BATCHES = 4


def make_trainer(size: Size, device: torch.device) -> Callable[[int], None]:
    """A function that takes so many steps, each on `size.stories` stories."""
    rng, words = random.Random(0), [f"w{number}" for number in range(MAX_WORDS)]
    sizes = Sizes(dimensions=size.dimensions, slots=size.slots)
    guesser = Guesser.untrained(
        Design(model="amore", sizes=sizes, vocabulary=[*SPECIAL_WORDS, *words]), device
    )
    optimiser = torch.optim.AdamW(guesser.network.parameters(), fused=True)
    batches = [
        guesser.batch([_passage(rng, words, size.words) for _ in range(size.stories)])
        for _ in range(DISTINCT_BATCHES)
    ]

    def train(steps: int) -> None:
        for batch in islice(cycle(batches), steps):
            learn(guesser.network, optimiser, batch)

    return train


def _passage(rng: random.Random, words: list[str], length: int) -> Passage:
    story = rng.sample(NAMES + rng.choices(words, k=length - len(NAMES)), length)
    expressions = [
        {"text": " ".join(rng.choices(words, k=rng.randint(*DESCRIPTION_WORDS))), "target": name}
        for name in NAMES
    ]
    line = {"id": "synthetic", "story": " ".join(story), "names": NAMES, "expressions": expressions}
    return to_passage(StoryRecord.model_validate(line))
