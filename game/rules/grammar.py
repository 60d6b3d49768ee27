"""Compile the phrase patterns in data/hints/, which match lines made by `phrase_line`.

A file is a series of `NAME = pattern`, and `#` starts a comment. In a pattern:

    starts/begins/kicks_off   one of these words or phrases
    NAME                      another pattern
    ( a b | c )   [ a b ]     a group; an optional group
    { a }                     a group that is captured
    NOT( a )   NEXT( a )      what may not, or must, come next
    NOT_AFTER( a/b )          words that may not come just before
    ^   $                     the start and the end of the clue
    <regex>                   one word that matches the regex

Nothing repeats without a bound, so matching takes time linear in the length of the clue.
"""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent / "data" / "hints"
_SYMBOLS = {
    "(": "(?:", ")": ")", "[": "(?:", "]": ")?", "{": "(", "}": ")", "NOT(": "(?!", "NEXT(": "(?=",
    "|": "|", "^": "^", "$": "$",
}  # fmt: skip
_TERM = re.compile(r"NOT_AFTER\( \S+ \)|<[^>]+>|\S+")


def pattern(name: str) -> re.Pattern[str]:
    return re.compile("(?<![^ ])" + _expand(name))


@cache
def _definitions() -> dict[str, str]:
    text = "\n".join(path.read_text(encoding="utf-8") for path in _FOLDER.glob("*.txt"))
    _, *parts = re.split(r"^([A-Z_]+) =", re.sub("#.*", "", text), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _expand(term: str) -> str:
    if term in _SYMBOLS:
        return _SYMBOLS[term]
    if term.startswith("<"):
        return f"(?:{term[1:-1]}) "
    if term.startswith("NOT_AFTER("):
        return "".join(rf"(?<!\b{word} )" for word in term.split()[1].split("/"))
    if term.isupper():
        return "(?:" + "".join(map(_expand, _TERM.findall(_definitions()[term]))) + ")"
    return "(?:" + term.replace("/", "|").replace("_", " ") + ") "
