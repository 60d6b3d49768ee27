"""Draw a story's names from the shipped pool."""

import random
from functools import cache

from jellyfish import metaphone
from rapidfuzz.distance import Indel, Levenshtein

from stories.names.screening import DATA
from stories.words import fold, read_word_list

NAMES_PER_STORY = 4
POOL_FILE = DATA / "pool.txt"

_MAX_SPELLING_SIMILARITY = 0.5
_RHYME_LETTERS = 3


@cache
def name_pool() -> tuple[str, ...]:
    return tuple(sorted(read_word_list(POOL_FILE)))


def draw_names(rng: random.Random) -> list[str]:
    """Draw names at random, each easy to tell from the others."""
    names: list[str] = []
    while len(names) < NAMES_PER_STORY:
        name = rng.choice(name_pool())
        if not any(confusable(name, other) for other in names):
            names.append(name)
    return names


def confusable(name: str, other: str) -> bool:
    """Whether a hurried reader could take one name for the other."""
    name, other = fold(name), fold(other)
    sound, other_sound = metaphone(name), metaphone(other)
    return (
        name[:1] == other[:1]
        or sound[:1] == other_sound[:1]  # Carl and Kurt
        or name in other
        or other in name
        or name == other[::-1]
        or name[-_RHYME_LETTERS:] == other[-_RHYME_LETTERS:]
        or Indel.normalized_similarity(name, other) > _MAX_SPELLING_SIMILARITY
        or Levenshtein.normalized_similarity(sound, other_sound) > _MAX_SPELLING_SIMILARITY
    )
