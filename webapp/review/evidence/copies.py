"""Finds the earlier story that a story may be a disguised copy of.

A story's phrases are its pairs of neighbouring content words, which survive new names, reordering
and light rewording. A phrase counts for less the more stories have it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from zlib import crc32

import numpy as np

from stories.words import FUNCTION_WORDS
from webapp.review.evidence.signs import Kind, Sign, Span, words_in_place

SUSPECT_SHARE = 0.25
FEWEST_SHARED_PHRASES = 6
STEM_LETTERS = 5
_KEY = np.dtype("<u4")


def _phrases(text: str, names: Sequence[str]) -> list[tuple[int, Span]]:
    words = [item for item in words_in_place(text, names) if item[0] not in FUNCTION_WORDS]
    return [
        (crc32(f"{first[:STEM_LETTERS]} {second[:STEM_LETTERS]}".encode()), (start, end))
        for (first, (start, _)), (second, (_, end)) in pairwise(words)
    ]


def fingerprint(text: str, names: Sequence[str]) -> bytes:
    """These are stored, so changing what a phrase is needs a migration."""
    return np.array(sorted({key for key, _ in _phrases(text, names)}), _KEY).tobytes()


def shared_runs(text: str, names: Sequence[str], other_fingerprint: bytes) -> list[Span]:
    theirs = set(np.frombuffer(other_fingerprint, _KEY).tolist())
    return [span for key, span in _phrases(text, names) if key in theirs]


class Library:
    """Fingerprints by story id, indexed by phrase. A lower id is an earlier story."""

    def __init__(self, fingerprints: Mapping[int, bytes]) -> None:
        self.ids = sorted(fingerprints)
        self.fingerprints = fingerprints
        sizes = [len(fingerprints[pk]) // _KEY.itemsize for pk in self.ids]
        keys = np.frombuffer(b"".join(fingerprints[pk] for pk in self.ids), _KEY)
        # One number for a phrase and a story that has it, so that one sort builds the index.
        places = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes)
        self.entries = np.sort(keys.astype(np.uint64) << np.uint64(32) | places)
        self.holders = self.entries.astype(np.int32)
        counts = np.unique(self.entries >> np.uint64(32), return_counts=True)[1]
        self.rarity = np.repeat(np.log1p(len(sizes) / counts) ** 2, counts)
        self.totals = np.bincount(self.holders, self.rarity, len(sizes))

    def nearest(self, story_id: int) -> tuple[int, float] | None:
        """The closest earlier story, and the weighted share of the lighter one's phrases."""
        place = bisect_left(self.ids, story_id)
        keys = np.frombuffer(self.fingerprints[story_id], _KEY).astype(np.uint64) << np.uint64(32)
        starts, ends = np.searchsorted(self.entries, [keys, keys | np.uint64(place)])
        if not (ends > starts).any():
            return None
        earlier = np.concatenate([np.arange(*run) for run in zip(starts, ends, strict=True)])
        holders = self.holders[earlier]
        [rivals] = np.nonzero(np.bincount(holders) >= FEWEST_SHARED_PHRASES)
        if not rivals.size:
            return None
        shared = np.bincount(holders, self.rarity[earlier])[rivals]
        shares = shared / np.minimum(self.totals[rivals], self.totals[place])
        return self.ids[rivals[shares.argmax()]], float(shares.max())

    def signs(self, story_id: int) -> Iterator[Sign]:
        """A sign's source is the id of the earlier story."""
        original, share = self.nearest(story_id) or (0, 0)
        if share >= SUSPECT_SHARE:
            summary = f"Shares {share:.0%} of its phrases, by rarity, with an earlier story."
            weight = min(0.9, 0.3 + share)
            yield Sign(Kind.COPY, weight, summary, holds=True, source=original)
