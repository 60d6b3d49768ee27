"""Find the characters that a story names but says nothing about."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from stories.words import FUNCTION_WORDS, words_with_names

_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*[\"”’']?")
_LIST_LINKS = frozenset({"and", "or", "n", "plus"})
# Two names that share a deed are still told from the other two.
_NAMES_IN_A_LIST = 3
_FILLER = frozenset({
    "oh", "ok", "okay", "yeah", "plus", "well", "end", "ps", "btw", "hi", "hello", "name", "names",
    "character", "characters", "story", "exists", "existed", "present",
})  # fmt: skip
# Function words that can be the whole of what is said: "Ann did.", "Bob was not."
_ANSWERS = frozenset({
    "did", "does", "didnt", "doesnt", "not", "wasnt", "isnt", "never", "could", "couldnt", "would",
    "wouldnt", "cant", "wont", "had", "hadnt", "has", "except", "but", "only", "nothing", "none",
    "out", "off", "away", "outside", "inside", "behind", "up", "down", "i", "me", "my", "mine",
    "his", "her", "their", "our", "its", "it",
})  # fmt: skip
_PRONOUNS = frozenset({"he", "she", "they", "his", "her", "their", "him", "hes", "shes"})


class _Sentence(NamedTuple):
    text: str
    words: list[str | int]  # a number is the index of a name

    @property
    def names(self) -> set[int]:
        return {word for word in self.words if isinstance(word, int)}


def undescribed_names(text: str, names: Sequence[str]) -> list[str]:
    """The names that stand only in a list, or in sentences that say nothing."""
    split = (_Sentence(part, words_with_names(part, names)) for part in _SENTENCE.findall(text))
    nothing = _Sentence("", [])
    sentences = [nothing, *(sentence for sentence in split if sentence.words), nothing]
    mentioned: set[int] = set()
    described: set[int] = set()
    share_a_deed: set[int] = set()
    for before, sentence, after in zip(sentences, sentences[1:], sentences[2:], strict=False):
        mentioned |= sentence.names
        if "respectively" in sentence.words:
            described |= sentence.names
        elif _says_something(sentence.words) or _leans_on_its_neighbours(before, sentence, after):
            for listed, rest in _lists(sentence.words):
                if len(listed) < _NAMES_IN_A_LIST:
                    described |= listed
                elif len(listed) < len(names) and _says_something(rest):
                    share_a_deed |= listed
    # "Ann, Bob and Tom sang" counts, unless it is all that is known of the three.
    if len(share_a_deed - described) < _NAMES_IN_A_LIST:
        described |= share_a_deed
    return [names[index] for index in sorted(mentioned - described)]


def _leans_on_its_neighbours(before: _Sentence, sentence: _Sentence, after: _Sentence) -> bool:
    """As in "Who won? Ann.", "Then there was Ann. She sang." or a name called out in dialogue."""
    if "?" in before.text or any(mark in sentence.text for mark in '"“”?'):
        return True
    if len(sentence.names) > 1 or not _says_something(after.words):
        return False
    is_heading = len(sentence.words) == 1 and not after.names
    return is_heading or not _PRONOUNS.isdisjoint(after.words)


def _lists(words: Sequence[str | int]) -> Iterator[tuple[set[int], Sequence[str | int]]]:
    """Each run of names, even a run of one, with the rest of its sentence."""
    end = 0
    for _, group in groupby(words, key=lambda word: isinstance(word, int) or word in _LIST_LINKS):
        run = list(group)
        end += len(run)
        yield {word for word in run if isinstance(word, int)}, words[end:]


def _says_something(words: Sequence[str | int]) -> bool:
    return any(
        word in _ANSWERS or not (word in FUNCTION_WORDS or word in _FILLER)
        for word in words
        if isinstance(word, str)
    )
