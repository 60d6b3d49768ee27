"""Rewrite a clue as a plain line of words, and define the pieces that hint patterns share.

In the line, a comma stands for any break between phrases, `@m` is a letter spoken of as a letter,
and `'s` follows a possessive. Every word has a space after it, so patterns need no word boundaries.
"""

import re
from collections.abc import Sequence

from game.rules.tokens import Token
from stories.words import FUNCTION_WORDS

_BREAKS = frozenset(",;:.!?()[]—–/=")
_LETTER_NAMES = {"em": "m", "en": "n", "ess": "s", "zed": "z", "zee": "z", "aitch": "h", "eff": "f"}
_WORDS_AFTER_A_LETTER = frozenset(
    "name names named one person character guy girl man woman lady boy word initial sound "
    "starter ending first last".split()
)
_DASH = re.compile(r"\s[-‐]+\s|--")


def one_of(words: str) -> str:
    """A pattern for any one of the words; an underscore joins the words of a phrase."""
    return "(?:(?:" + "|".join(words.split()).replace("_", " ") + ") )"


def any_pattern(*patterns: str) -> re.Pattern[str]:
    return re.compile("(?<![^ ])(?:" + "|".join(patterns) + ")")


WORD = r"(?:[^ ,]+ )"
END = "(?=$|, |and |but |or )"
ARTICLE = one_of("a an the")
BE = one_of("is are was were 's being")
HEAD = one_of("one person character guy girl man woman lady boy fellow individual kid")
NUMBER = one_of(r"one two three four five six seven eight nine ten eleven twelve single \d\d?")
ORDINAL = one_of("first second third fourth 1st 2nd 3rd 4th last final penultimate")
RANK = (
    f"(?:{one_of('very second third next 2nd')}(?:to )?)?"
    f"(?:{ORDINAL}|{one_of('top bottom middle earliest latest topmost bottommost')})"
)
HEDGE = (
    one_of(
        "also only just not doesnt does isnt both kind_of sort_of kinda almost nearly really very "
        "actually exactly basically literally probably definitely quite rather a_bit a_lot"
    )
    + "{0,2}"
)
# The start of a phrase about the character, not about something the character has or does.
SUBJECT = f"(?:^(?:the )?{WORD}{{0,2}}?(?:(?:that|which) )?|, |who |and )"
# The same with no room for a verb: "the one who", but not "the one who writes".
BARE_SUBJECT = f"(?:^the (?:{WORD}?{HEAD}|{WORD}(?=that |which ))?(?:(?:that|which) )?|^|, |who )"


def phrase_line(tokens: Sequence[Token]) -> str:
    words = []
    for index, token in enumerate(tokens):
        if index and (not _BREAKS.isdisjoint(token.before) or _DASH.search(token.before)):
            words.append(",")
        if token.before.endswith("#"):
            words.append("number")
        if _is_letter(tokens, index):
            words.append("@" + _LETTER_NAMES.get(token.word, token.word))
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
    if index + 1 == len(tokens):
        return True
    following = tokens[index + 1].word
    if token.after in (".", "&") and len(following) == 1:
        return False  # an abbreviation
    if token.after == "-":
        return following in _WORDS_AFTER_A_LETTER
    if not token.after.isspace():
        return True
    if token.word in "ai" and token.typed.islower():
        return following in {"and", "or", "in", "at", "as"}
    return following in _WORDS_AFTER_A_LETTER or following in FUNCTION_WORDS
