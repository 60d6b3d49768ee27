"""Recognise text that is not a story: not English, padded by repetition, or word salad.

The limits are loose on purpose, because refusing an honest story wastes a paid writer's time.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from stories.english import is_english
from stories.words import NAME_PLACEHOLDER, WORD_CLASSES, masked_words

# Shares of fewer words than this say little.
_MIN_WORDS_TO_JUDGE = 20

_MAX_UNKNOWN_SHARE = 0.45
_MAX_UNKNOWN_RUN = 9

_MAX_ECHOED_WORDS = 9
_MAX_ECHOED_SHARE = 0.2
_MAX_ECHO_LENGTH = 40
_REUSED_PHRASE_WORDS = 5
_MAX_REUSED_SHARE = 0.5
_MIN_DISTINCT_SHARE = 0.2

_MIN_GLUE_SHARE = 0.07
_MAX_IMPOSSIBLE_PAIRS = 3
_MAX_IMPOSSIBLE_SHARE = 0.15

_PUNCTUATION = re.compile(r"[.,;:!?()\"“”—–\n-]")
_VERBS = WORD_CLASSES["be"] - {"being"} | {"had", "has", "have", "would", "could", "did"}
_LINKS = frozenset({"and", "but", "or", "of"})
_DETERMINERS = frozenset({"the", "a", "an", "my", "our"})
_NOT_AFTER_A_DETERMINER = (
    _DETERMINERS
    | _VERBS
    | _LINKS
    | WORD_CLASSES["subject"]
    | WORD_CLASSES["possessive"]
    | {"to", "with", "for", "at", "from", "in", "on", "that", "him", "them", "me", NAME_PLACEHOLDER}
)
# The commonest words of English, which any sentence leans on and a random draw of words lacks.
_GLUE = (
    _DETERMINERS
    | _VERBS
    | _LINKS
    | WORD_CLASSES["subject"]
    | {"to", "in", "on", "at", "for", "with", "his", "her"}
)
# Words, and what cannot follow them in English. "Their" and "your" are too often misspellings.
_CANNOT_FOLLOW = {
    **dict.fromkeys(_DETERMINERS, _NOT_AFTER_A_DETERMINER),
    **dict.fromkeys(("of", "with", "from", "at", "into"), _VERBS | _LINKS | {"he", "she", "they"}),
    **dict.fromkeys(("he", "she", "they", "we"), _DETERMINERS | {"of", "to", "his", "her", "he"}),
    **dict.fromkeys(("and", "but", "or"), _LINKS),
}


def is_not_english(words: Sequence[str]) -> bool:
    """Keyboard mash, lorem ipsum or another language, throughout or in one long stretch."""
    known = [is_english(word) for word in words if word != NAME_PLACEHOLDER and not word.isdigit()]
    longest_run = max((len(list(run)) for good, run in groupby(known) if not good), default=0)
    if longest_run > _MAX_UNKNOWN_RUN:
        return True
    return len(words) >= _MIN_WORDS_TO_JUDGE and (
        known.count(False) > _MAX_UNKNOWN_SHARE * len(known) or len(known) < len(words) / 2
    )


def is_padded(words: Sequence[str], *, min_words: int) -> bool:
    if len(words) < _MIN_WORDS_TO_JUDGE:
        return False
    echoed = _echoed_words(words)
    # A chant is fine in a story that is long enough without it.
    if echoed > _MAX_ECHOED_WORDS and (
        len(words) - echoed < min_words or echoed > _MAX_ECHOED_SHARE * len(words)
    ):
        return True
    too_few_distinct = len(set(words)) < _MIN_DISTINCT_SHARE * min(len(words), 200)
    return too_few_distinct or _reused_words(words) > _MAX_REUSED_SHARE * len(words)


def is_word_salad(text: str, names: Sequence[str]) -> bool:
    """Real words with no grammar: a string of nouns, or a shuffled text."""
    phrases = [masked_words(phrase, names) for phrase in _PUNCTUATION.split(text)]
    words = [word for phrase in phrases for word in phrase]
    if len(words) < _MIN_WORDS_TO_JUDGE:
        return False
    if sum(word in _GLUE for word in words) < _MIN_GLUE_SHARE * len(words):
        return True
    impossible = [
        following in _CANNOT_FOLLOW[word]
        for phrase in phrases
        for word, following in pairwise(phrase)
        if word in _CANNOT_FOLLOW
    ]
    return sum(impossible) > max(_MAX_IMPOSSIBLE_PAIRS, _MAX_IMPOSSIBLE_SHARE * len(impossible))


def _echoed_words(words: Sequence[str]) -> int:
    """Count the words in phrases that repeat the phrase just before them."""
    echoed: set[int] = set()
    for length in range(1, _MAX_ECHO_LENGTH + 1):
        run = 0
        for index in range(length, len(words)):
            run = run + 1 if words[index] == words[index - length] else 0
            if run == length:
                echoed.update(range(index - length + 1, index))
            if run >= length:
                echoed.add(index)
    return len(echoed)


def _reused_words(words: Sequence[str]) -> int:
    """Count the words in phrases that came anywhere earlier."""
    seen = set()
    reused: set[int] = set()
    for start in range(len(words) - _REUSED_PHRASE_WORDS + 1):
        phrase = tuple(words[start : start + _REUSED_PHRASE_WORDS])
        if phrase in seen:
            reused.update(range(start, start + _REUSED_PHRASE_WORDS))
        seen.add(phrase)
    return len(reused)
