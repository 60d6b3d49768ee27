"""Numbers the words that a network has a vector for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from modelserver.tasks.passages import NAME, Passage

SPECIAL_WORDS = ["<padding>", "<unknown>", NAME]
PADDING_ID, UNKNOWN_ID, NAME_ID = range(len(SPECIAL_WORDS))
MAX_WORDS = 20_000
# A word of only one or two stories would let a network learn those stories by heart.
MIN_STORIES = 3


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._ids = {word: number for number, word in enumerate(words)}

    @classmethod
    def from_passages(cls, passages: Iterable[Passage]) -> Self:
        stories: Counter[str] = Counter()
        for passage in passages:
            descriptions = (question.description.words for question in passage.questions)
            stories.update(set(passage.story.words).union(*descriptions) - {NAME})
        common = [word for word, count in stories.items() if count >= MIN_STORIES]
        common.sort(key=lambda word: (-stories[word], word))
        return cls([*SPECIAL_WORDS, *common[:MAX_WORDS]])

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN_ID) for word in words]
