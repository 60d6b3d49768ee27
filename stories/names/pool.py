"""Draw a story's names from the shipped pool."""

import random
from functools import cache
from pathlib import Path

from stories.words import fold, read_word_list

NAMES_PER_STORY = 4
POOL_FILE = Path(__file__).parent / "data" / "pool.txt"


@cache
def name_pool() -> tuple[str, ...]:
    return tuple(sorted(read_word_list(POOL_FILE)))


def draw_names(rng: random.Random) -> list[str]:
    names: list[str] = []
    while len(names) < NAMES_PER_STORY:
        name = rng.choice(name_pool())
        if all(fold(name)[0] != fold(other)[0] for other in names):
            names.append(name)
    return names
