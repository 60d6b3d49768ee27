"""Cuts a batch's stories into sentences, for the networks that read one at a time."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from modelserver.network.batch import Batch

STOPS = frozenset(".!?。！？")


class Sentences(NamedTuple):
    """Up to M sentences for each text."""

    number: Tensor  # (B, T) the sentence that each word is in
    place: Tensor  # (B, T) its place there, from 0
    lengths: Tensor  # (B, M) in words; 0 for padding

    def add_up(self, vectors: Tensor) -> Tensor:
        """From the words' (B, T, D), zero for padding, to the sentences' (B, M, D)."""
        sums = vectors.new_zeros(*self.lengths.shape, vectors.shape[-1])
        return sums.scatter_add(1, self.number[..., None].expand_as(vectors), vectors)


def mark_words(batch: Batch, rule: Callable[[Sequence[str]], list[bool]]) -> Tensor:
    """(B, T): what a rule says of each word of the stories, and false for padding."""
    marks = [torch.tensor(rule(passage.story.words)) for passage in batch.passages]
    return pad_sequence(marks, batch_first=True).to(batch.stories.words.device)


def story_sentences(batch: Batch) -> Sentences:
    return _divide(mark_words(batch, _sentence_starts), batch.stories.mask)


def description_sentences(batch: Batch) -> Sentences:
    """Each description counts as one sentence."""
    mask = batch.descriptions.mask
    return _divide(torch.zeros_like(mask), mask)


def _sentence_starts(words: Sequence[str]) -> list[bool]:
    return [False, *(last in STOPS and word not in STOPS for last, word in pairwise(words))]


def _divide(starts: Tensor, mask: Tensor) -> Sentences:
    number = starts.cumsum(dim=1)
    places = torch.arange(mask.shape[1], device=mask.device)
    lengths = number.new_zeros(len(mask), int(number.max()) + 1).scatter_add(1, number, mask.long())
    return Sentences(number, places - (places * starts).cummax(dim=1).values, lengths)
