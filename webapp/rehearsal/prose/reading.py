"""Reads a synthetic story back from its text: which fact is told of whom."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from webapp.rehearsal.prose.vocabulary import FACTS, POINTERS, POSSESSIVES, Fact


@dataclass(frozen=True)
class Statement:
    owner: str
    fact: Fact
    wording: str


def _any_of(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))


_FACT_BY_WORDING = {wording: fact for fact in FACTS for wording in fact.wordings}
_POINTERS = [*POSSESSIVES, *(pointer for group in POINTERS.values() for pointer in group)]
_POINTER_OR_FACT = re.compile(rf"\b(?:((?i:{_any_of(_POINTERS)}))|({_any_of(_FACT_BY_WORDING)}))\b")
_MARKED_NAME = re.compile(r"<(\d+)>")
_NAME_WITH_POSSESSIVE = re.compile(rf"<(\d+)>[^<]*?\b({_any_of(POSSESSIVES.values())})\b")
_SPEAKER_NAMED_LAST = re.compile(r"\b(?:by|from) <")


@lru_cache(maxsize=4096)
def read_story(story: str, names: frozenset[str]) -> tuple[Statement, ...]:
    """Every known fact whose owner the text settles; for anybody else's story, usually none."""
    marked, by_number = _mark_names(story, names)
    statements = []
    referents: dict[str, int] = {}
    for sentence in marked.split("."):
        if _MARKED_NAME.search(sentence):
            referents = dict(_referents(sentence))
        subject = None
        for pointer, wording in _POINTER_OR_FACT.findall(sentence):
            if pointer:
                subject = referents.get(pointer.lower())
            elif subject is not None:
                statements.append(Statement(by_number[subject], _FACT_BY_WORDING[wording], wording))
    return tuple(statements)


def _mark_names(story: str, names: frozenset[str]) -> tuple[str, list[str]]:
    """Put <0>, <1>, … for the names, whose own letters and full stops could mislead."""
    by_number = sorted(name for name in names if name.strip())
    numbers = {_tidy(name): number for number, name in enumerate(by_number)}
    text = _tidy(story).replace("<", " ")
    if numbers:
        pattern = rf"(?<!\w)(?:{_any_of(numbers)})(?!\w)"
        text = re.sub(pattern, lambda match: f"<{numbers[match[0]]}>", text)
    return text, by_number


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _referents(sentence: str) -> Iterator[tuple[str, int]]:
    """Whom each pointer means, from this sentence until the next that holds a name."""
    cast = [int(number) for number in _MARKED_NAME.findall(sentence)]
    for kind, pointers in POINTERS.items():
        backwards = kind == "speech" and _SPEAKER_NAMED_LAST.search(sentence)
        yield from zip(map(str.lower, pointers), cast[::-1] if backwards else cast, strict=False)
    if cue := _NAME_WITH_POSSESSIVE.search(sentence):
        for pronoun, possessive in POSSESSIVES.items():
            for number in cast:
                if (number == int(cue[1])) == (possessive == cue[2]):
                    yield pronoun, number
