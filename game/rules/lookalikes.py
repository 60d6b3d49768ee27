"""Which Latin letters a character could pass for. This is about shape, not sound."""

import re
import unicodedata
from functools import lru_cache

from confusable_homoglyphs.confusables import confusables_data

from stories.words import fold

# Stand-ins that people use and Unicode's table of confusable characters leaves out.
_STAND_INS = {
    "0": "o", "1": "il", "2": "z", "3": "e", "4": "a", "5": "s", "6": "gb", "7": "tl", "8": "b",
    "9": "g", "@": "a", "$": "s", "!": "il", "|": "il", "+": "t", "(": "c", "€": "e", "£": "le",
    "¢": "c", "¥": "y", "¡": "i", "i": "il", "l": "li", "*": "aeiou", "_": "aeiou",
    "д": "a", "и": "nu", "й": "n", "п": "n", "ш": "w", "щ": "w", "ь": "b", "я": "r", "є": "e",
    "ц": "u", "δ": "da", "ε": "e", "η": "n", "λ": "a", "μ": "u", "π": "n", "ω": "w", "σ": "oe",
}  # fmt: skip
_ENCLOSED_LETTER = re.compile(r"(?:LATIN (?:CAPITAL|SMALL)|INDICATOR SYMBOL) LETTER ([A-Z])$")


@lru_cache(maxsize=4096)
def passes_for(character: str) -> str:
    """Every letter that one folded character could be read as, the likeliest first."""
    letters = _STAND_INS.get(character, "")
    if not character.isascii():
        # Folding has lost the case, and some letters mislead in only one: Greek Ν, but ν.
        twins = [
            twin["c"].lower()
            for form in (character, character.upper())
            for twin in confusables_data.get(form, ())
        ]
        twins += _ENCLOSED_LETTER.findall(unicodedata.name(character, ""))
        letters += "".join(t.lower() for t in twins if len(t) == 1 and t.isascii() and t.isalpha())
    return letters + character if character.isalpha() else letters


def as_latin(text: str) -> str:
    """Fold the text, and put the likeliest Latin letter in place of each foreign look-alike."""
    folded = fold(text)
    if folded.isascii():
        return folded
    return "".join(
        passes_for(character)[0] if character.isalpha() else character for character in folded
    )
