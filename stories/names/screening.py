"""Decide whether a given name can stand for an invented character."""

from functools import cache
from pathlib import Path

from stories.english import is_english
from stories.words import fold, read_word_groups, read_word_list

DATA = Path(__file__).parent / "data"
PLACES_FILE = DATA / "places.txt"
MIN_LETTERS = 3
MAX_LETTERS = 10

# The accents that a phone's English keyboard offers on a long press.
_ACCENTED = frozenset("áàâäãåçéèêëíìîïñóòôöõøúùûü")


def screen_name(name: str) -> str | None:
    """Why the name is unfit (form, famous, place, word or rude), or None if it is fit."""
    folded = fold(name)
    if not (MIN_LETTERS <= len(name) <= MAX_LETTERS and _is_typeable(name)):
        return "form"
    if reason := _blocked().get(folded):
        return reason
    if any(part in folded for part in _rude_parts()):
        return "rude"
    # The clue rules could not tell such a name, its possessive or its reversal from the word.
    if any(map(is_english, (folded, folded + "s", folded[::-1]))):
        return "word"
    return None


def _is_typeable(name: str) -> bool:
    return name == name.capitalize() and all(
        "a" <= letter <= "z" or letter in _ACCENTED for letter in name.lower()
    )


@cache
def _blocked() -> dict[str, str]:
    groups = read_word_groups(DATA / "blocked.txt")
    del groups["rude part"]
    places = dict.fromkeys(read_word_list(PLACES_FILE), "place")
    return places | {fold(name): reason for reason, names in groups.items() for name in names}


@cache
def _rude_parts() -> list[str]:
    return read_word_groups(DATA / "blocked.txt")["rude part"]
