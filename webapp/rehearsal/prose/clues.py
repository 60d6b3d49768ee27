"""Describes a character of a synthetic story, and guesses who is described."""

import random
from collections.abc import Sequence

from webapp.rehearsal.prose.reading import read_story
from webapp.rehearsal.prose.vocabulary import GENERIC_CLUES


def describe(story: str, names: Sequence[str], target: str, rng: random.Random) -> str:
    statements = read_story(story, frozenset(names))
    clues = [clue for told in statements if told.owner == target for clue in told.fact.clues]
    return rng.choice(clues or GENERIC_CLUES)


def guess(story: str, names: Sequence[str], clue: str, rng: random.Random) -> str:
    wanted = " ".join(clue.lower().split())
    for told in read_story(story, frozenset(names)):
        if wanted in told.fact.clues:
            return told.owner
    return rng.choice(names)
