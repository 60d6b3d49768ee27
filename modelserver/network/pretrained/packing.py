"""Lays a passage out as rows of tokens: a window of the story, then its descriptions.

The story's tokens see only the story, and each description sees the story and itself. So the story
is read once, and no description can learn anything from another.
"""

import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count, groupby, islice

from transformers import PreTrainedTokenizerBase

from modelserver.tasks.passages import NAME, NOBODY, Passage, Text

WINDOW = 384  # tokens of a story in one row
MARGIN = 48  # of them on either side, which are there only as context
ROOM_FOR_DESCRIPTIONS = 256  # tokens in one row; more descriptions take another
# Names for either sex that encoders know, since a renaming must change nothing.
STAND_INS = ["Alex", "Sam", "Jordan", "Taylor", "Morgan", "Robin", "Chris", "Lee", "Jamie", "Kim"]


@dataclass
class Row:
    tokens: list[int]
    positions: list[int]
    parts: list[int]  # 0 for the story, and a number of its own for each description
    descriptions: list[slice] = field(default_factory=list)


@dataclass(frozen=True)
class Window:
    spans: list[tuple[int, int]]  # for each word that is read here, its tokens' places in a row
    rows: range  # all hold this stretch of the story, and between them every description


@dataclass(frozen=True)
class Packed:
    rows: list[Row]
    windows: list[list[Window]]  # for each story


class Packer:
    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self.tokenizer = tokenizer
        self.opening, self.closing = [tokenizer.cls_token_id], [tokenizer.sep_token_id]

    def pack(self, passages: Sequence[Passage], rng: random.Random | None) -> Packed:
        """With `rng` the stand-ins are shuffled, so that none comes to mean a place."""
        packed = Packed([], [])
        for passage in passages:
            tokens, spans, descriptions = self._tokenise(passage, _stand_ins(passage, rng))
            windows = []
            for words in _cut(spans):
                start = max(0, words[0][0] - MARGIN)
                stretch = tokens[start : min(words[-1][1] + MARGIN, start + WINDOW)]
                shift, before = len(self.opening) - start, len(packed.rows)
                packed.rows.extend(_rows(self.opening + stretch + self.closing, descriptions))
                end = len(self.opening) + len(stretch)
                places = [(first + shift, min(last + shift, end)) for first, last in words]
                windows.append(Window(places, range(before, len(packed.rows))))
            packed.windows.append(windows)
        return packed

    def _tokenise(
        self, passage: Passage, names: Sequence[str]
    ) -> tuple[list[int], list[tuple[int, int]], list[list[int]]]:
        """The story's tokens, each word's span of them, and each description's tokens."""
        words = _spell(passage.story, names)
        asked = ["".join(_spell(one.description, names)) for one in passage.questions]
        found = self.tokenizer(
            ["".join(words), *asked],
            add_special_tokens=False,
            return_offsets_mapping=True,
            verbose=False,
        )
        tokens, *descriptions = found["input_ids"]
        spans = _spans(words, found["offset_mapping"][0])
        return tokens, spans, [one + self.closing for one in descriptions]


def _rows(story: list[int], descriptions: Sequence[list[int]]) -> Iterator[Row]:
    size = len(story)
    row = Row([*story], [*range(size)], [0] * size)
    for tokens in descriptions:
        if row.descriptions and len(row.tokens) + len(tokens) > size + ROOM_FOR_DESCRIPTIONS:
            yield row
            row = Row([*story], [*range(size)], [0] * size)
        row.descriptions.append(slice(len(row.tokens), len(row.tokens) + len(tokens)))
        row.tokens += tokens
        row.positions += range(size, size + len(tokens))
        row.parts += [len(row.descriptions)] * len(tokens)
    yield row


def _cut(spans: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """The words in as few stretches as will fit a window with their margins, of about one size."""
    inner = spans[-1][1] - 2 * MARGIN
    number = max(1, math.ceil(inner / (WINDOW - 2 * MARGIN)))

    def stretch_of(span: tuple[int, int]) -> int:
        return min(number - 1, max(0, (span[0] - MARGIN) * number // max(1, inner)))

    return [list(words) for _, words in groupby(spans, key=stretch_of)]


def _stand_ins(passage: Passage, rng: random.Random | None) -> list[str]:
    taken = set(passage.story.words)
    numbered = (f"{name}{lap or ''}" for lap in count() for name in STAND_INS)
    names = list(
        islice((one for one in numbered if one.lower() not in taken), len(passage.candidates))
    )
    return rng.sample(names, len(names)) if rng else names


def _spell(text: Text, names: Sequence[str]) -> list[str]:
    spelt = []
    for word, owner, written in zip(text.words, text.owners, text.written, strict=True):
        name = "someone" if owner == NOBODY else names[owner]
        spelt.append(" " * written.startswith(" ") + name if word == NAME else written)
    return spelt


def _spans(words: Sequence[str], offsets: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
    return [
        (bisect_right(ends, end - len(word.lstrip())), bisect_left(starts, end))
        for word, end in zip(words, accumulate(map(len, words)), strict=True)
    ]
