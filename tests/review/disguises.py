"""Ways to pass off another's story as one's own."""

import re

from stories.similarity import nearly_same, shingles_of

FILLERS = ["really", "just", "quite", "then", "also", "actually", "simply", "very"]
OTHER_WORDS = ["thing", "went", "nice", "place", "got", "big", "made", "good", "took", "little"]


def insert(words, at, rng):
    words.insert(at, rng.choice(FILLERS))


def reword(words, at, rng):
    words[at] = rng.choice(OTHER_WORDS)


def drop(words, at, rng):
    del words[at]


def swap(words, at, rng):
    words[at - 1], words[at] = words[at], words[at - 1]


def mixed(words, at, rng):
    rng.choice([insert, reword, drop, swap])(words, at, rng)


EDITS = [insert, reword, drop, swap, mixed]


def disguised(text, names, new_names, edit, rng):
    """With new names and shuffled sentences, and edited until it is no longer a repeat."""
    original = shingles_of(text, names)
    renamed = dict(zip(names, new_names, strict=True))
    text = re.sub("|".join(map(re.escape, names)), lambda match: renamed[match[0]], text)
    sentences = re.split(r"(?<=[.!?]) ", text)
    words = " ".join(rng.sample(sentences, len(sentences))).split()
    while nearly_same(original, shingles_of(" ".join(words), new_names)):
        at = rng.randrange(1, len(words))
        if words[at].islower():
            edit(words, at, rng)
    return " ".join(words)
