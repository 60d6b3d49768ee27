import random

import pytest

from stories.similarity import SUSPICIOUS_KEYS, nearly_same, shingles_of, similarity_keys
from tests.support.world import NAMES
from webapp.rehearsal.prose import write_story


def padded(words, rng):
    return words[:60] + [f"filler{rng.random()}".replace(".", "") for _ in range(140)]


def edited(words, rng):
    return [word if place % 14 else "changed" for place, word in enumerate(words)]


@pytest.mark.parametrize("disguise", [padded, edited])
def test_disguised_copies_share_keys_and_are_nearly_the_same(disguise):
    rng, found = random.Random(0), 0
    for _ in range(200):
        text = write_story(NAMES, rng)
        copy = " ".join(disguise(text.split(), rng))
        assert nearly_same(shingles_of(text, NAMES), shingles_of(copy, NAMES))
        shared = set(similarity_keys(text, NAMES)) & set(similarity_keys(copy, NAMES))
        found += len(shared) >= SUSPICIOUS_KEYS
    assert found >= 196


def test_stored_keys_still_match():
    keys = similarity_keys("Amara’s CAFÉ was where Boris first met Keiko, and Tomás too.", NAMES)
    assert (len(keys), keys[0], keys[-1]) == (20, -8886780943414738081, 6299592384259671367)
