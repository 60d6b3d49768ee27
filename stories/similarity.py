"""Tells whether one story repeats another, whatever its characters are called.

The keys are stored, so they rest on a standard hash; changing them needs a migration.
"""

from collections.abc import Sequence
from hashlib import shake_128
from zlib import crc32

import numpy as np

from stories.words import masked_words

SHINGLE_WORDS = 3
BANDS = 20
HASHES_PER_BAND = 3
RUN_WORDS = 10
KEEP_ONE_RUN_IN = 8
SUSPICIOUS_KEYS = 2  # one shared key is usually a stock phrase
REPEAT_SHARE = 0.5

Shingles = frozenset[str]


def shingles_of(text: str, names: Sequence[str]) -> Shingles:
    return _runs(masked_words(text, names), SHINGLE_WORDS)


def similarity_keys(text: str, names: Sequence[str]) -> list[int]:
    """MinHash bands find a copy with scattered edits, and sampled long runs one with padding."""
    words = masked_words(text, names)
    size = 4 * BANDS * HASHES_PER_BAND
    hashes = b"".join(shake_128(run.encode()).digest(size) for run in _runs(words, SHINGLE_WORDS))
    bands = np.frombuffer(hashes, "<u4").reshape(-1, BANDS, HASHES_PER_BAND).min(axis=0)
    runs = (run.encode() for run in _runs(words, RUN_WORDS))
    parts = [band.astype("<u4").tobytes() for band in bands]
    parts += [run for run in runs if crc32(run) % KEEP_ONE_RUN_IN == 0]
    return sorted(int.from_bytes(shake_128(part).digest(8), signed=True) for part in parts)


def nearly_same(first: Shingles, second: Shingles) -> bool:
    # Measured against the shorter story, so that padding does not hide a copy.
    return len(first & second) >= REPEAT_SHARE * min(len(first), len(second))


def _runs(words: list[str], length: int) -> Shingles:
    starts = range(max(1, len(words) - length + 1))
    return frozenset(" ".join(words[start : start + length]) for start in starts)
