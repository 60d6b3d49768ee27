"""Fold and split text, and find names in it, the same way for stories and for clues."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path

from anyascii import anyascii

DATA = Path(__file__).parent / "data"

# No word can equal this, since words hold only letters and digits.
NAME_PLACEHOLDER = "<name>"

APOSTROPHES = "'’‘‛ʼʻ′`´＇"
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_CLITICS = frozenset({"s", "d", "ll", "re", "ve", "m"})


def read_word_groups(path: Path) -> dict[str, list[str]]:
    """Read words separated by white space, under `[group]` headings; `#` starts a comment."""
    groups: dict[str, list[str]] = {}
    heading = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        content = line.partition("#")[0].strip()
        if content.startswith("["):
            heading = content.strip("[]")
        elif content:
            groups.setdefault(heading, []).extend(content.split())
    return groups


def read_word_list(path: Path) -> frozenset[str]:
    return frozenset(chain.from_iterable(read_word_groups(path).values()))


WORD_CLASSES = {
    heading: frozenset(words)
    for heading, words in read_word_groups(DATA / "function-words.txt").items()
}
FUNCTION_WORDS = frozenset(chain.from_iterable(WORD_CLASSES.values()))


def is_invisible(character: str) -> bool:
    """Whether the character takes no room of its own: an accent, a joiner, a control code."""
    if character.isspace():
        return False
    return unicodedata.category(character) in {"Mn", "Me", "Cf", "Cc"} or (
        character in _BLANK_LETTERS
    )


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in APOSTROPHES:
        return "'"
    parts = unicodedata.normalize("NFKD", character).casefold()
    # Spelling out ™ or № would glue letters to the word beside the symbol.
    if len(parts) > 1 and unicodedata.category(character) == "So":
        return character
    return "".join(
        # Letters such as ø and ł have no decomposition. Other scripts stay as they are.
        anyascii(part).lower() if unicodedata.name(part, "").startswith("LATIN") else part
        for part in parts
        if not is_invisible(part)
    )


def fold(text: str) -> str:
    """Lower-case the text, and drop its accents, styling and invisible characters."""
    if text.isascii() and text.isprintable():
        return text.lower().replace("`", "'")
    return "".join(map(_fold_character, text))


def bare_word(token: str) -> str:
    """Drop a folded token's clitics and apostrophes: ann's → ann, don't → dont."""
    if "'" not in token:
        return token
    parts = token.split("'")
    while len(parts) > 1 and parts[-1] in _CLITICS:
        parts.pop()
    return "".join(parts)


def folded_words(text: str) -> list[str]:
    """Split text into folded, bare words. A hyphen separates words."""
    return [bare_word(token) for token in _WORD.findall(fold(text))]


def words_with_names(text: str, names: Sequence[str]) -> list[str | int]:
    """The folded words, with each mention of a name replaced by that name's index."""
    spellings = _spellings(tuple(names))
    words = folded_words(text)
    found: list[str | int] = []
    position = 0
    while position < len(words):
        for spelling, index in spellings.get(words[position], ()):
            if tuple(words[position : position + len(spelling)]) == spelling:
                found.append(index)
                position += len(spelling)
                break
        else:
            found.append(words[position])
            position += 1
    return found


def masked_words(text: str, names: Sequence[str]) -> list[str]:
    """The folded words, with every name replaced by the same placeholder."""
    return [
        word if isinstance(word, str) else NAME_PLACEHOLDER
        for word in words_with_names(text, names)
    ]


@lru_cache(maxsize=1024)
def _spellings(names: tuple[str, ...]) -> dict[str, list[tuple[tuple[str, ...], int]]]:
    """Map a first word to the spellings of names that start with it, longest first."""
    exact = {tuple(folded_words(name)): index for index, name in enumerate(names)}
    exact.pop((), None)
    loose: dict[tuple[str, ...], int] = {}
    for words, index in exact.items():
        loose[("".join(words),)] = index
        if (possessive := words[-1] + "s") not in FUNCTION_WORDS:
            loose[(*words[:-1], possessive)] = index
    by_first_word: dict[str, list[tuple[tuple[str, ...], int]]] = {}
    for words, index in sorted((loose | exact).items(), key=lambda item: -len(item[0])):
        by_first_word.setdefault(words[0], []).append((words, index))
    return by_first_word
