"""Personal data and offensive words, in a story or a clue."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from stories.words import read_word_groups
from webapp.review.evidence.signs import Kind, Sign, words_in_place

_STREETS = "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Terrace|Crescent"
_ALSO_WORDS = "Close|Court|Place|Way|Square|Gardens"
_PERSONAL = {
    "an e-mail address": r"(?<![\w.+-])[\w.+-]+(?:@| ?[(\[]at[)\]] ?)[\w-]+"
    r"(?:(?:\.| ?[(\[]dot[)\]] ?)[\w-]+)+|(?i:\b\w+ at \w+ dot (?:com|org|net|edu|co)\b)",
    "a web address": r"(?i:\b(?:https?://|www\.)\S+)"
    r"|(?<![\w@.-])(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|co\.uk)\b(?:/\S*)?",
    "a handle": r"(?<![\w@])@[A-Za-z_][\w.]+\w|(?<![\w/])/?u/[\w-]{3,}",
    "a phone or account number": r"(?<![\w.,$£€])(?=(?:[ .()+-]{0,2}\d){9})"
    r"[+(]?\d+(?:[ .-]?\(\d+\)[ .-]?\d+|\)?[ .-]\d{2,}|\)\d+)*(?<=\d\d)(?![ .-]?\d)"
    r"|(?<![\w-])\d{3}-(?!\d000)\d{4}\b",
    "an id number": r"\b(?=(?:[A-Za-z]*\d){5})(?=\d*[A-Za-z])(?!\d+[a-z]+\b)[A-Za-z\d]{8,}\b"
    r"|\b[A-Z]{2}(?: \d\d){3} [A-D]\b",
    "a street address": r"\b\d{1,5}[A-Za-z]?,? (?:(?:[A-Z][\w'’]*\.?|\d+(?:st|nd|rd|th)) ){1,3}"
    rf"(?:(?i:{_STREETS})|{_ALSO_WORDS})\b|\b\d{{1,5}} [a-z]{{3,}} (?:street|avenue|road)\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b",
}
PERSONAL = {label: re.compile(pattern) for label, pattern in _PERSONAL.items()}


def content_signs(text: str, names: Sequence[str]) -> list[Sign]:
    return [*personal_data(text), *offensive_words(text, names)]


def personal_data(text: str) -> Iterator[Sign]:
    found = {
        label: spans
        for label, pattern in PERSONAL.items()
        if (spans := [match.span() for match in pattern.finditer(text)])
    }
    if found:
        everywhere = [span for spans in found.values() for span in spans]
        yield Sign(Kind.PERSONAL, 0.9, f"Seems to hold {', '.join(found)}.", True, everywhere)


def offensive_words(text: str, names: Sequence[str]) -> Iterator[Sign]:
    """Whole words only. A slur holds the story back; swearing is only shown to a reviewer."""
    slurs, offensive = _word_lists()
    words = words_in_place(text, names)
    if spans := [span for word, span in words if word in slurs]:
        yield Sign(Kind.SLUR, 0.95, "Uses a slur.", True, spans)
    if spans := [span for word, span in words if word in offensive]:
        yield Sign(Kind.OFFENSIVE, 0.3, "Uses a word that may offend.", False, spans)


@cache
def _word_lists() -> tuple[set[str], set[str]]:
    """The library's phrases ("tied up", "big black") are mostly harmless, so only words count."""
    library = files("glin_profanity") / "data/dictionaries/english.json"
    listed = json.loads(library.read_text(encoding="utf-8"))["words"]
    own = read_word_groups(Path(__file__).with_name("words.txt"))
    slurs = {word + ending for word in own["slur"] for ending in ("", "s")}
    return slurs, {*listed, *own["offensive"]} - {*own["harmless"], *slurs}
