"""Find where a text could be read as a given word, through separators and look-alikes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from game.rules.lookalikes import passes_for
from stories.words import fold

_BLANKS = "*_"  # may hide a vowel, but before a word they are only emphasis


class _Glyph(NamedTuple):
    folded: str
    offset: int  # in the text as typed
    starts_word: bool


def find_spellings(text: str, spellings: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """Yield (spelling, start, end) for stretches from a word's start to a word's end.

    Any non-letters may stand between the letters, and a letter may be repeated. One pass keeps
    every partial match, so the time is linear in the text's length.
    """
    by_initial: dict[str, list[str]] = {}
    for spelling in spellings:
        by_initial.setdefault(spelling[0], []).append(spelling)
    glyphs = _glyphs(text)
    partial: dict[tuple[str, int], int] = {}  # (spelling, letters matched) → start
    for glyph, following in zip(glyphs, [*glyphs[1:], _Glyph(" ", len(text), True)], strict=False):
        if not (partial or glyph.starts_word):
            continue
        advanced = _advance(partial, glyph)
        if glyph.starts_word and glyph.folded not in _BLANKS:
            for letter in passes_for(glyph.folded):
                for spelling in by_initial.get(letter, ()):
                    advanced.setdefault((spelling, 1), glyph.offset)
        if following.starts_word or not following.folded.isalpha():
            for (spelling, matched), start in advanced.items():
                if matched == len(spelling):
                    yield spelling, start, glyph.offset + 1
        partial = advanced if glyph.folded.isalpha() else partial | advanced


def _advance(partial: dict[tuple[str, int], int], glyph: _Glyph) -> dict[tuple[str, int], int]:
    letters = passes_for(glyph.folded)
    advanced = {}
    for (spelling, matched), start in partial.items():
        if matched < len(spelling) and spelling[matched] in letters:
            advanced[spelling, matched + 1] = start
        if not glyph.starts_word and spelling[matched - 1] == glyph.folded:
            advanced.setdefault((spelling, matched), start)
    return advanced


def _glyphs(text: str) -> list[_Glyph]:
    glyphs = []
    previous = " "
    for offset, character in enumerate(text):
        for folded in fold(character):
            # A capital after a small letter starts a word too: "theAnnPerson".
            camel = previous.islower() and character.isupper()
            glyphs.append(_Glyph(folded, offset, camel or not previous.isalpha()))
            previous = character if character.isalpha() else folded
    return glyphs
