"""Rewrite a clue as a plain line of words for the hint patterns to match.

In the line, a comma stands for any break between phrases, `@m` is a letter spoken of as a letter,
and `'s` follows a possessive. Every word has a space after it, so patterns need no word boundaries.
"""

import re
from collections.abc import Sequence

from game.rules.tokens import Token
from stories.words import FUNCTION_WORDS

_BREAKS = frozenset(",;:.!?()[]—–/=")
_LETTER_NAMES = {
    "dee": "d", "eff": "f", "gee": "g", "aitch": "h", "kay": "k", "ell": "l", "em": "m", "en": "n",
    "ess": "s", "vee": "v", "zed": "z", "zee": "z",
}  # fmt: skip
_WORDS_AFTER_A_LETTER = frozenset({
    "name", "names", "named", "one", "person", "character", "guy", "girl", "man", "woman", "lady",
    "boy", "word", "initial", "sound", "starter", "ending", "first", "last", "something",
})  # fmt: skip
_BLANKED_OUT = re.compile(r" ?[_*] ?[_*]")  # "M____" is the M name
_DASH = re.compile(r"\s[-‐]+\s|--")


def phrase_line(tokens: Sequence[Token]) -> str:
    words = []
    for index, token in enumerate(tokens):
        if index and (not _BREAKS.isdisjoint(token.before) or _DASH.search(token.before)):
            words.append(",")
        if token.before.endswith("#"):
            words.append("number")
        if _is_letter(tokens, index):
            words.append("@" + _LETTER_NAMES.get(token.word, token.word))
            if _BLANKED_OUT.match(token.after):
                words.append("name")
        else:
            words.append(token.word)
        if token.possessive:
            words.append("'s")
    return " ".join(words) + " "


def _is_letter(tokens: Sequence[Token], index: int) -> bool:
    """Tell "starts with T" from "starts with T-shirts", and "with A" from "with a song"."""
    token = tokens[index]
    if token.word not in _LETTER_NAMES and not (len(token.word) == 1 and token.word.isalpha()):
        return False
    if token.after.startswith(("+", "#", "♯", "♭")):
        return False  # a grade or a note
    if index and token.before in (".", "&") and len(tokens[index - 1].word) == 1:
        return False  # the end of an abbreviation
    if index + 1 == len(tokens):
        return True
    following = tokens[index + 1].word
    if token.after in (".", "&") and len(following) == 1:
        return False  # the start of one
    if token.after == "-":
        return following in _WORDS_AFTER_A_LETTER
    if not token.after.isspace():
        return True
    if token.word in "ai" and token.typed.islower():
        return following in {"and", "or", "in", "at", "as"}
    return following in _WORDS_AFTER_A_LETTER or following in FUNCTION_WORDS
