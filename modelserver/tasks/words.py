"""Cuts text into words, and finds the names among them."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}][\u0300-\u036f]*)+|\S")
_PUNCTUATION = str.maketrans("‘’ʼ“”‐‑", "'''\"\"--")
# Unicode does not decompose these into a letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
)
_ALSO_WORDS = re.compile(
    "a|an|art|bill|bob|can|chase|dawn|do|drew|earnest|faith|frank|grace|grant|guy|he|hope|in|joy"
    "|long|man|mark|may|miles|my|no|on|pat|ray|rich|rob|rose|said|so|sue|summer|sun|the|to|will"
)


def find_words(text: str) -> list[re.Match[str]]:
    """Their places are those in `text`, if it is in Unicode's composed form (NFC)."""
    return list(_WORD.finditer(unicodedata.normalize("NFC", text).translate(_PUNCTUATION)))


def split_words(text: str) -> list[str]:
    return [word[0] for word in find_words(text)]


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    """The word without letter case or accents."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return sys.intern(plain.translate(_PLAIN_LETTERS))


class NameFinder:
    """Finds names in any letter case and with or without accents, the longest name first."""

    def __init__(self, names: Sequence[str], story: Sequence[str]) -> None:
        self._spellings = {name: split_words(name) for name in names}
        self._by_first_word: dict[str, list[str]] = defaultdict(list)
        for name, words in self._spellings.items():
            self._by_first_word[fold(words[0])].append(name)
        # A story that writes "Will" means the verb by "will".
        self._plain_words = {
            word.lower()
            for word in self._by_first_word
            if _ALSO_WORDS.fullmatch(word) and (word.title() in story or word.upper() in story)
        }

    def scan(self, words: Sequence[str]) -> Iterator[tuple[int, str | None]]:
        """Each word's position, with the name it starts, if any; less a name's other words."""
        position = 0
        while position < len(words):
            may_be_name = fold(words[position]) in self._by_first_word
            name = self._name_at(words, position) if may_be_name else None
            yield position, name
            position += len(self._spellings[name]) if name else 1

    def _name_at(self, words: Sequence[str], position: int) -> str | None:
        def spelt_here(name: str, blur: Callable[[str], str]) -> bool:
            spelling = self._spellings[name]
            written = words[position : position + len(spelling)]
            return list(map(blur, written)) == list(map(blur, spelling))

        def closeness(name: str) -> tuple[int, bool, bool]:
            return len(self._spellings[name]), spelt_here(name, str), spelt_here(name, str.casefold)

        word = words[position]
        fits = {
            name: closeness(name)
            for name in self._by_first_word[fold(word)]
            if spelt_here(name, fold)
        }
        best = [name for name in fits if fits[name] == max(fits.values())]
        if len(best) != 1:
            return None
        length, exact, _ = fits[best[0]]
        return None if word in self._plain_words and length == 1 and not exact else best[0]
