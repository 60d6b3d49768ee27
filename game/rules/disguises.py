"""Find a name in a clue, however it is dressed up."""

import re
from enum import Enum, auto
from functools import lru_cache

from game.rules.loose_match import find_spellings
from game.rules.tokens import Token, tokenise
from stories.english import is_english, readings
from stories.words import FUNCTION_WORDS, fold, folded_words

# Numbers with their units: "5am" is not Sam, nor "3D" Ed.
_QUANTITY = re.compile(r"\d+(?:[ap]m|st|nd|rd|th|k[gm]?|ml|[dgmsx])?")
_MORE_THAN_A_NUMBER = re.compile(r"[^ -@\[-`{-~]")  # not an ASCII digit or punctuation mark
_VERB_COMES_NEXT = frozenset({"who", "that", "which", "and", "never", "always", "often", "also"})
_SPACE = re.compile(r"\s")
_LETTER_PAIRS = (("m", "rn"), ("w", "vv"))


class _Kind(Enum):
    NAME = auto()  # no dictionary word excuses it
    NAME_IF_CAPITAL = auto()  # "Marks" but not "marks"; one part of a double name
    SCRAMBLED = auto()


def contains_name(clue: str, names: tuple[str, ...], story_words: frozenset[str]) -> bool:
    clue = _SPACE.sub(" ", clue)
    capitals_matter = not (clue.isupper() or clue.istitle())
    excused: set[str] = set()
    spellings = _spellings(names)
    for letters, start, end in find_spellings(clue, spellings):
        if not _MORE_THAN_A_NUMBER.search(clue, start, end):
            continue
        is_name = spellings[letters] is _Kind.NAME or (
            spellings[letters] is _Kind.NAME_IF_CAPITAL
            and capitals_matter
            and clue[start].isupper()
        )
        if is_name and _spells_outright(clue, start, end, letters):
            return True
        if not clue[start].isalnum() and clue[start] != "(":
            return True  # "$am"
        # Judge whole words, so that the "s a" of "who's a" is not taken for loose letters.
        words = clue[clue.rfind(" ", 0, start) + 1 : end] + clue[end:].partition(" ")[0]
        if words not in excused and not _is_innocent(words, story_words, capitals_matter):
            return True
        excused.add(words)
    return _has_bare_possessive(clue, names)


@lru_cache(maxsize=4096)
def _spellings(names: tuple[str, ...]) -> dict[str, _Kind]:
    split_names = list(filter(None, map(folded_words, names)))
    spellings: dict[str, _Kind] = {}
    for parts in split_names:
        whole = "".join(parts)
        scrambled = [whole[::-1], *(whole.replace(letter, pair) for letter, pair in _LETTER_PAIRS)]
        derived = [whole + "s", *(part for part in parts if len(part) > 2)]
        spellings |= dict.fromkeys(scrambled, _Kind.SCRAMBLED)
        spellings |= dict.fromkeys(derived, _Kind.NAME_IF_CAPITAL)
    return spellings | dict.fromkeys(map("".join, split_names), _Kind.NAME)


def _spells_outright(clue: str, start: int, end: int, letters: str) -> bool:
    """Whether the stretch is just these letters, and not the "don" of "don't"."""
    return fold(clue[start:end]) == letters and fold(clue[end : end + 2]) != "'t"


def _is_innocent(words: str, story_words: frozenset[str], capitals_matter: bool) -> bool:
    """Whether these are ordinary words that match by chance: "mail" (Liam), "a dam" (Adam)."""
    tokens = tokenise(words)
    if not (tokens and all(_is_ordinary(token, story_words) for token in tokens)):
        return False
    first = tokens[0]
    if len(tokens) == 1:
        return not (first.typed[0].islower() and first.typed[-1].isupper())  # "maiL"
    if capitals_matter and first.typed.istitle() and first.word not in ("i", "the"):
        return False  # "Nor a"
    # "nor-a" is a name cut in two, but "jack-in-a-box" is a word.
    return len(tokens) > 2 or " " in first.after


def _is_ordinary(token: Token, story_words: frozenset[str]) -> bool:
    word = token.word
    if word != "".join(folded_words(token.typed)):
        return False  # it holds look-alikes
    return (
        is_english(word)
        or bool(_QUANTITY.fullmatch(word))
        or (len(word) > 1 and word in story_words)
    )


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
