"""Split a clue or a story into words that remember how they were typed."""

import re
import unicodedata
from typing import NamedTuple

from game.rules.lookalikes import as_latin
from stories.words import APOSTROPHES, bare_word, is_invisible

_TYPED_WORD = re.compile(rf"[^\W_]+(?:[{APOSTROPHES}][^\W_]+)*")


class Token(NamedTuple):
    typed: str
    word: str  # folded, with no clitic
    before: str  # the spaces and punctuation on each side
    after: str
    possessive: bool


def tokenise(text: str) -> list[Token]:
    if not (text.isascii() and text.isprintable()):
        text = "".join(c for c in unicodedata.normalize("NFC", text) if not is_invisible(c))
    gaps = _TYPED_WORD.split(text)
    tokens = []
    for typed, before, after in zip(_TYPED_WORD.findall(text), gaps, gaps[1:], strict=False):
        folded = as_latin(typed).strip("'")
        tokens.append(Token(typed, bare_word(folded), before, after, folded.endswith("'s")))
    return tokens
