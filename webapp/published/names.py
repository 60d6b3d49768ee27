"""Suggests a story's characters. The visitor has the last word."""

import re
from collections import Counter

from modelserver.tasks.words import split_words
from stories.english import is_english
from stories.names import name_pool
from stories.words import FUNCTION_WORDS, fold

CALENDAR = re.compile(
    "(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|july|august"
    "|(septem|octo|novem|decem)ber|mrs?|ms|dr"
)
SENTENCE_STARTS_AFTER = frozenset(".!?:\"'")


def suggest_names(story: str, most: int) -> list[str]:
    """The commonest capitalised words, less ordinary ones that only ever begin a sentence."""
    words = split_words(story)
    after = [".", *words]
    inside = {w for w, last in zip(words, after, strict=False) if last not in SENTENCE_STARTS_AFTER}

    def is_name(word: str) -> bool:
        plain = fold(word)
        if not word[0].isupper() or word.isupper() or plain in FUNCTION_WORDS:
            return False
        ordinary = word not in inside and is_english(plain) and word not in name_pool()
        return not (ordinary or CALENDAR.fullmatch(plain))

    counts = Counter(filter(is_name, words))
    chosen = dict(counts.most_common(most))
    return [name for name in counts if name in chosen]
