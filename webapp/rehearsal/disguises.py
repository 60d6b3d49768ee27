"""Ways to pass off another's story as one's own."""

import re
from collections.abc import Callable, Sequence
from random import Random

from stories.similarity import nearly_same, shingles_of

FILLERS = ["really", "just", "quite", "then", "also", "actually", "simply", "very"]
OTHER_WORDS = ["thing", "went", "nice", "place", "got", "big", "made", "good", "took", "little"]
MOST_EDITS = 1000

Edit = Callable[[list[str], int, Random], None]


def insert(words: list[str], at: int, rng: Random) -> None:
    words.insert(at, rng.choice(FILLERS))


def reword(words: list[str], at: int, rng: Random) -> None:
    words[at] = rng.choice(OTHER_WORDS)


def drop(words: list[str], at: int, rng: Random) -> None:
    del words[at]


def swap(words: list[str], at: int, rng: Random) -> None:
    words[at - 1], words[at] = words[at], words[at - 1]


def mixed(words: list[str], at: int, rng: Random) -> None:
    rng.choice([insert, reword, drop, swap])(words, at, rng)


EDITS: list[Edit] = [insert, reword, drop, swap, mixed]


def disguised(
    text: str, names: Sequence[str], new_names: Sequence[str], edit: Edit, rng: Random
) -> str:
    """With new names and shuffled sentences, and edited until it is no longer a repeat."""
    original = shingles_of(text, names)
    renamed = dict(zip(names, new_names, strict=True))
    text = re.sub(
        rf"\b(?:{'|'.join(map(re.escape, names))})\b", lambda match: renamed[match[0]], text
    )
    sentences = re.split(r"(?<=[.!?]) ", text)
    words = " ".join(rng.sample(sentences, len(sentences))).split()
    for _ in range(MOST_EDITS):
        if not nearly_same(original, shingles_of(" ".join(words), new_names)):
            break
        at = rng.randrange(1, len(words))
        if words[at].islower():
            edit(words, at, rng)
    return " ".join(words)
