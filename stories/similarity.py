"""Tells whether one story repeats another, whatever its characters are called.

The MinHash keys are stored, so they rest on a standard hash and must never change.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from stories.words import masked_words

SHINGLE_WORDS = 3
BANDS = 20
HASHES_PER_BAND = 3
REPEAT_SHARE = 0.5

Shingles = frozenset[str]


def shingles_of(text: str, names: Sequence[str]) -> Shingles:
    words = masked_words(text, names)
    starts = range(max(1, len(words) - SHINGLE_WORDS + 1))
    return frozenset(" ".join(words[start : start + SHINGLE_WORDS]) for start in starts)


def similarity_keys(shingles: Shingles) -> list[int]:
    size = 4 * BANDS * HASHES_PER_BAND
    hashes = b"".join(hashlib.shake_128(shingle.encode()).digest(size) for shingle in shingles)
    bands = np.frombuffer(hashes, "<u4").reshape(-1, BANDS, HASHES_PER_BAND).min(axis=0)
    digests = (hashlib.shake_128(band.astype("<u4").tobytes()).digest(8) for band in bands)
    return [int.from_bytes(digest, signed=True) for digest in digests]


def nearly_same(first: Shingles, second: Shingles) -> bool:
    # Measured against the shorter story, so that padding does not hide a copy.
    return len(first & second) >= REPEAT_SHARE * min(len(first), len(second))
