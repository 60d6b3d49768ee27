"""Recognise clues that point at a name's spelling or position without saying the name."""

import re
from collections.abc import Sequence

from jellyfish import metaphone
from rapidfuzz.fuzz import ratio

from game.rules.grammar import pattern
from game.rules.overlap import StoryWords
from stories.english import is_english

_ANOTHER_WORD = pattern("ANOTHER_WORD")
_SPELLING_HINT = pattern("SPELLING_HINT")
_LETTER_COUNT = pattern("LETTER_COUNT")
_RHYMES_WITH = pattern("RHYMES_WITH")
_LETTER = pattern("LETTER")
_LONE_LETTER = pattern("LONE_LETTER")
_DOUBLED_LETTER = pattern("DOUBLED_LETTER")
_PREFIX = pattern("PREFIX")
_SUFFIX = pattern("SUFFIX")
_PIECE = pattern("PIECE")
_SOUND = pattern("SOUND")
_REVERSAL = pattern("REVERSAL")
_POSITION_HINT = pattern("POSITION_HINT")
_ON_THE_LIST = pattern("ON_THE_LIST")

_SIMILAR_SPELLING = 60
_VERSE = frozenset({"rhyme", "rap", "rapper", "poem", "poet", "poetry", "verse", "limerick"})


def hints_at_position(line: str, story: StoryWords) -> bool:
    """Judge a line made by `phrase_line`."""
    return bool(
        _POSITION_HINT.search(line) or ("list" not in story.lemmas and _ON_THE_LIST.search(line))
    )


def hints_at_spelling(line: str, names: Sequence[str], story: StoryWords) -> bool:
    """Judge a line made by `phrase_line`, given the folded names."""
    line = _ANOTHER_WORD.sub("something ", line)
    return bool(
        _SPELLING_HINT.search(line)
        or ("letter" not in story.lemmas and _LETTER_COUNT.search(line))
        or (_VERSE.isdisjoint(story.lemmas) and _RHYMES_WITH.search(line))
        or _fits_a_name(line, names, story)
    )


def _fits_a_name(line: str, names: Sequence[str], story: StoryWords) -> bool:
    """Phrases that are hints only when they are true of a name: "ends in -ia", "the M one"."""
    letters = [word[0] for word in _captured(_LONE_LETTER, line) + _captured(_DOUBLED_LETTER, line)]
    pieces = [*(set(letters) - story.lone_letters), *_captured(_PIECE, line)]
    prefixes, suffixes = _fragments(_PREFIX, line), _fragments(_SUFFIX, line)
    sounds, reversals = _captured(_SOUND, line), _captured(_REVERSAL, line)
    spelled_out = "".join(_captured(_LETTER, line))
    return any(
        any(piece in name for piece in pieces)
        or name.startswith(prefixes)
        or name.endswith(suffixes)
        or any(_sound_alike(word, name) for word in sounds)
        or name[::-1] in reversals
        or (len(name) > 1 and name in spelled_out)
        for name in names
    )


def _sound_alike(word: str, name: str) -> bool:
    return ratio(word, name) >= _SIMILAR_SPELLING or metaphone(word) == metaphone(name)


def _captured(phrase: re.Pattern[str], line: str) -> list[str]:
    return [match[match.lastindex or 0].strip("@ ") for match in phrase.finditer(line)]


def _fragments(phrase: re.Pattern[str], line: str) -> tuple[str, ...]:
    """What follows "starts with", unless it is a word that begins a longer phrase."""
    found = ((match[1].strip(), match[2] is not None) for match in phrase.finditer(line))
    return tuple(word for word, last in found if last or (len(word) > 1 and not is_english(word)))
