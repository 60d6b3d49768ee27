"""Rewords a question or a sentence about somebody as a description of them."""

import re

MIN_WORDS, MAX_WORDS = 3, 20

_INVERTED = r"(?:did|does|do|will|would|could|can)\b(?! not|n't|'t)"
# The first that matches holds. None: the answer is not the subject, so the words would not fit.
_QUESTIONS = [
    (r"what (?:is|was) the name of (.+)", r"\1"),
    (r"what (?:is|was) (.+)'s name", r"\1"),
    (r".* (?:with|to|for|at|from|about)|.* and (?:what|who|why|where|how) .*", None),
    (rf"(?:who|(?:whose|which) \w+(?: \w+)?) {_INVERTED}.*|which (?:of|is|was|one of) .*", None),
    (r"who (?:is|was) ((?:the|an?|his|her|their|(?:\S+ ){0,2}\S+'s?) .+)", r"\1"),
    (r"(?:who|which \w+) (?:is|was) (?-i:[A-Z]).*", None),
    (r"who (.+)", r"the one who \1"),
    (r"whose (.+)", r"the one whose \1"),
    (r"which (\w+) (.+)", r"the \1 who \2"),
]


def from_question(question: str) -> str | None:
    """So "Who baked the cake?" gives "the one who baked the cake"."""
    for pattern, wording in _QUESTIONS:
        if match := re.fullmatch(pattern, question.rstrip("?. "), re.IGNORECASE):
            return match.expand(wording) if wording else None
    return None


def from_sentence(sentence: str, name: str) -> str | None:
    """So "Tom fixed the door" gives "the one who fixed the door", if the name is Tom."""
    opening = r"(?:(?:Then|So|But|Later|Soon|Finally|One day|Next),? )?"
    match = re.fullmatch(rf'{opening}{re.escape(name)} (?!and |or |the )([a-z][^"]+)', sentence)
    if match and MIN_WORDS <= len(match[1].split()) <= MAX_WORDS:
        return f"the one who {match[1]}"
    return None
