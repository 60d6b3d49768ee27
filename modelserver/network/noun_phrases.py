"""Finds where English noun phrases end, by their function words alone."""

import re
from collections.abc import Sequence

from modelserver.tasks.passages import NAME

_PRONOUN = re.compile(
    "i|me|you|he|him|she|it|we|us|they|them|(my|your|him|her|it)self|(our|them)selves"
    "|(some|any|every)(one|body)|nobody"
)
# Determiners and prepositions
_OPENER = re.compile(
    "a|an|the|this|that|these|those|my|your|his|her|its|our|their|some|any|each|every|no"
    "|about|above|across|after|against|along|among|around|at|before|behind|below|beside|between"
    "|by|during|for|from|in|inside|into|near|of|off|on|onto|outside|over|through|to|towards|under"
    "|up|upon|with|without"
)
_FUNCTION_WORD = re.compile(
    f"{_PRONOUN.pattern}|{_OPENER.pattern}"
    "|and|but|or|nor|so|yet|as|if|than|then|while|whereas|because|although|when|where|who|whom"
    "|whose|which|what|why|how|am|is|are|was|were|be|been|being|have|has|had|do|does|did|will|would"
    "|can|could|may|might|shall|should|must|not|never|very|too|also|there|here|s|t|d|ll|m|re|ve"
)


def noun_phrase_ends(words: Sequence[str]) -> list[bool]:
    """True at names and pronouns, and at the last of a run of content words.

    A run of one word counts only after a determiner or preposition; elsewhere it is likely a verb.
    """
    padded = ["", *words, ""]
    content = [word.isalnum() and not _FUNCTION_WORD.fullmatch(word) for word in padded]

    def ends_phrase(at: int) -> bool:
        if padded[at] == NAME or _PRONOUN.fullmatch(padded[at]):
            return True
        if padded[at] == "her":  # "met her" has a pronoun, "her dog" a determiner
            return not content[at + 1]
        opened = content[at - 1] or bool(_OPENER.fullmatch(padded[at - 1]))
        return opened and content[at] and not content[at + 1]

    return [ends_phrase(at) for at in range(1, len(words) + 1)]
