"""An English dictionary with lemmas, for folded words."""

from collections.abc import Mapping
from functools import lru_cache

from lemminflect import getAllLemmas

from stories.words import DATA, FUNCTION_WORDS, read_word_list

_UNLISTED_WORDS = FUNCTION_WORDS | read_word_list(DATA / "extra-words.txt")


@lru_cache(maxsize=20_000)
def readings(word: str) -> Mapping[str, tuple[str, ...]]:
    """The word's lemmas by part of speech (NOUN, VERB, ADJ, ADV); empty if it is unknown."""
    return getAllLemmas(word)


def is_english(word: str) -> bool:
    """Whether this is an ordinary word in any inflection. Proper nouns are not."""
    return word in _UNLISTED_WORDS or (len(word) > 1 and bool(readings(word)))
