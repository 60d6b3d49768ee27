"""Find a name in a clue, however it is dressed up."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from game.rules.lookalikes import passes_for
from game.rules.tokens import Token, tokenise
from stories.english import is_english, readings
from stories.words import FUNCTION_WORDS, fold, folded_words

# Numbers with their units: "5am" is not Sam, nor "3D" Ed.
_QUANTITY = re.compile(r"\d+(?:[ap]m|st|nd|rd|th|k[gm]?|ml|[dgmsx])?")
_VERB_COMES_NEXT = frozenset({"who", "that", "which", "and", "never", "always", "often", "also"})
_LETTER_PAIRS = (("m", "rn"), ("w", "vv"))


class _Spelling(NamedTuple):
    letters: str
    plain: bool  # the name itself, which no dictionary word excuses


class _Glyph(NamedTuple):
    """One character of the folded clue."""

    folded: str
    index: int  # in the clue as typed
    starts_word: bool


def contains_name(clue: str, names: tuple[str, ...], story_words: frozenset[str]) -> bool:
    glyphs = _glyphs(clue)
    for spelling, start, end in _matches(glyphs, _spellings_by_initial(names)):
        typed = clue[start:end]
        if not any(passes_for(c) and (c.isalpha() or not c.isascii()) for c in fold(typed)):
            continue  # a number or punctuation, with no letter to anchor it
        if spelling.plain and _is_whole_word(clue, typed, end, spelling.letters):
            return True
        if not _is_innocent(clue, start, end, story_words):
            return True
    return _has_bare_possessive(clue, names)


@lru_cache(maxsize=512)
def _spellings_by_initial(names: tuple[str, ...]) -> dict[str, list[_Spelling]]:
    spellings = set()
    for name in names:
        parts = folded_words(name)
        whole = "".join(parts)
        variants = {whole + "s", whole[::-1], *(part for part in parts if len(part) > 2)}
        variants |= {whole.replace(letter, pair) for letter, pair in _LETTER_PAIRS}
        if whole:
            spellings.add(_Spelling(whole, plain=True))
            spellings |= {_Spelling(letters, plain=False) for letters in variants - {whole}}
    by_initial: dict[str, list[_Spelling]] = {}
    for spelling in spellings:
        by_initial.setdefault(spelling.letters[0], []).append(spelling)
    return by_initial


def _glyphs(clue: str) -> list[_Glyph]:
    glyphs = []
    previous = " "
    for index, character in enumerate(clue):
        for folded in fold(character):
            # A capital after a small letter starts a word too: "theAnnPerson".
            camel = previous.islower() and character.isupper()
            glyphs.append(_Glyph(folded, index, camel or not previous.isalpha()))
            previous = character
    return glyphs


def _matches(
    glyphs: Sequence[_Glyph], by_initial: dict[str, list[_Spelling]]
) -> Iterator[tuple[_Spelling, int, int]]:
    """Yield each stretch, from a word's start to a word's end, that could be read as a spelling.

    Any non-letters may stand between the letters, and a letter may be repeated. One pass keeps
    every partial match, so the time is linear in the clue's length.
    """
    partial: dict[tuple[_Spelling, int], int] = {}  # (spelling, letters matched) → start
    for position, glyph in enumerate(glyphs):
        if not (partial or glyph.starts_word):
            continue
        letters = passes_for(glyph.folded)
        advanced = {}
        for (spelling, matched), start in partial.items():
            if matched < len(spelling.letters) and spelling.letters[matched] in letters:
                advanced[spelling, matched + 1] = start
            if not glyph.starts_word and spelling.letters[matched - 1] == glyph.folded:
                advanced.setdefault((spelling, matched), start)
        if glyph.starts_word:
            for letter in letters:
                for spelling in by_initial.get(letter, ()):
                    advanced.setdefault((spelling, 1), glyph.index)
        following = glyphs[position + 1] if position + 1 < len(glyphs) else None
        if following is None or following.starts_word or not following.folded.isalpha():
            for (spelling, matched), start in advanced.items():
                if matched == len(spelling.letters):
                    yield spelling, start, glyph.index + 1
        partial = advanced if glyph.folded.isalpha() else partial | advanced


def _is_whole_word(clue: str, typed: str, end: int, letters: str) -> bool:
    """Whether the stretch spells the letters outright, and is not the "don" of "don't"."""
    return fold(typed) == letters and not fold(clue[end : end + 2]).startswith("'t")


def _is_innocent(clue: str, start: int, end: int, story_words: frozenset[str]) -> bool:
    """Whether a stretch is ordinary words that match by chance: "mail" (Liam), "a dam" (Adam)."""
    # Judge whole words, so that the "s a" of "who's a" is not taken for loose letters.
    while start and not clue[start - 1].isspace():
        start -= 1
    while end < len(clue) and not clue[end].isspace():
        end += 1
    tokens = tokenise(clue[start:end])
    if not (tokens and all(_is_ordinary(token, story_words) for token in tokens)):
        return False
    # Odd capitals show intent ("maiL", "Marks", "A Dam"), unless the whole clue is styled so.
    styled = clue.isupper() or clue.istitle() or start == 0
    if not styled and not all(_has_ordinary_case(token, story_words) for token in tokens):
        return False
    # "nor-a" is a name cut in two, but "jack-in-a-box" is a word.
    return len(tokens) != 2 or any(map(str.isspace, tokens[0].after))


def _is_ordinary(token: Token, story_words: frozenset[str]) -> bool:
    word = token.word
    if word != "".join(folded_words(token.typed)):
        return False  # it holds look-alikes
    return (
        is_english(word)
        or bool(_QUANTITY.fullmatch(word))
        or (len(word) > 1 and word in story_words)
    )


def _has_ordinary_case(token: Token, story_words: frozenset[str]) -> bool:
    if token.typed.islower() or token.word in story_words or not readings(token.word):
        return True
    return token.word in FUNCTION_WORDS and token.typed[0] == "I"


def _has_bare_possessive(clue: str, names: tuple[str, ...]) -> bool:
    """Catch "toms sister", where the name with an s happens to be a word as well."""
    words = folded_words(clue)
    possessives = {fold(name) + "s" for name in names} - FUNCTION_WORDS
    return any(
        word in possessives
        and previous not in _VERB_COMES_NEXT
        and not previous.endswith("ly")
        and following not in FUNCTION_WORDS
        and "NOUN" in readings(following)
        and "ADV" not in readings(following)
        for previous, word, following in zip(words, words[1:], words[2:], strict=False)
    )
