"""Passages as padded tensors.

Shapes, here and in the networks: B stories of up to T words and N candidates; Q descriptions of
up to L words; vectors of D numbers.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from modelserver.network.vocabulary import PADDING_ID, Vocabulary
from modelserver.tasks.passages import NOBODY, Passage, Text, questions_of

# Memory grows with descriptions × story length, so that is what a batch is limited by.
MAX_CELLS = 200_000


@dataclass(frozen=True)
class Texts:
    words: Tensor  # ids in the vocabulary
    spellings: Tensor  # ids within the batch, which tell unknown words and names apart too
    owners: Tensor  # the candidate that a word names, or NOBODY

    @property
    def mask(self) -> Tensor:
        return self.words != PADDING_ID


@dataclass(frozen=True)
class Batch:
    stories: Texts  # (B, T)
    descriptions: Texts  # (Q, L)
    story_of: Tensor  # (Q,) the story that each description is about
    candidates: Tensor  # (B, N) false for padding
    targets: Tensor  # (Q,)
    links: Tensor  # (B, T) the candidate that a word refers to, where a corpus says; else NOBODY
    passages: Sequence[Passage]


def group_passages(passages: Iterable[Passage], size: int) -> Iterator[list[Passage]]:
    """Groups of up to `size`, in order. A huge passage recurs, with some questions each time."""
    group: list[Passage] = []
    for part in (part for passage in passages for part in _divide(passage)):
        grown = [*group, part]
        if group and (len(grown) > size or _cells(grown) > MAX_CELLS):
            yield group
            grown = [part]
        group = grown
    if group:
        yield group


def make_batch(passages: Sequence[Passage], vocabulary: Vocabulary, device: torch.device) -> Batch:
    spellings: dict[tuple[str, int], int] = {}

    def pad(rows: list[list[int]], filler: int) -> Tensor:
        table = np.full((len(rows), max([1, *map(len, rows)])), filler, dtype=np.int64)
        for padded, row in zip(table, rows, strict=True):
            padded[: len(row)] = row
        return torch.from_numpy(table).to(device)

    def spell(text: Text) -> list[int]:
        pairs = zip(text.words, text.owners, strict=True)
        return [spellings.setdefault(pair, len(spellings) + 1) for pair in pairs]

    def stack(texts: list[Text]) -> Texts:
        return Texts(
            words=pad([vocabulary.encode(text.words) for text in texts], PADDING_ID),
            spellings=pad([spell(text) for text in texts], PADDING_ID),
            owners=pad([text.owners for text in texts], NOBODY),
        )

    def links(passage: Passage) -> list[int]:
        return [passage.links.get(place, NOBODY) for place in range(len(passage.story.words))]

    questions = questions_of(passages)
    story_of = [number for number, passage in enumerate(passages) for _ in passage.questions]
    return Batch(
        stories=stack([passage.story for passage in passages]),
        descriptions=stack([question.description for question in questions]),
        story_of=torch.tensor(story_of, dtype=torch.long, device=device),
        candidates=pad([[1] * len(passage.candidates) for passage in passages], 0).bool(),
        targets=torch.tensor([one.target for one in questions], dtype=torch.long, device=device),
        links=pad(list(map(links, passages)), NOBODY),
        passages=passages,
    )


def _divide(passage: Passage) -> Iterator[Passage]:
    step = max(1, MAX_CELLS // _longest([passage]))
    for start in range(0, max(1, len(passage.questions)), step):
        yield replace(passage, questions=passage.questions[start : start + step])


def _cells(passages: list[Passage]) -> int:
    return max(len(questions_of(passages)), len(passages)) * _longest(passages)


def _longest(passages: list[Passage]) -> int:
    descriptions = [question.description for question in questions_of(passages)]
    return max(len(text.words) for text in [*(one.story for one in passages), *descriptions])
