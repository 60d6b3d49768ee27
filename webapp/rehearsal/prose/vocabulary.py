"""The facts, scenes and clue frames of the data files beside this module."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Fact:
    wordings: tuple[str, ...]
    clues: tuple[str, ...]


def _read(name: str) -> str:
    return files("webapp.rehearsal.prose").joinpath(name).read_text(encoding="utf-8")


def _parse_fact(line: str, frames: list[str]) -> Fact:
    wordings, paraphrases, nouns = (column.split(" | ") for column in line.split(" ; "))
    clauses = [frame.format(paraphrase) for paraphrase in paraphrases for frame in frames]
    return Fact(tuple(wordings), (*clauses, *(f"the {noun}" for noun in nouns)))


_GRAMMAR = tomllib.loads(_read("scenes.toml"))

SCENES: dict[str, list[str]] = _GRAMMAR["scenes"]
FILLERS: dict[str, list[str]] = _GRAMMAR["fillers"]
GENERIC_CLUES: list[str] = _GRAMMAR["clues"]["generic"]
FACTS = [
    _parse_fact(line, _GRAMMAR["clues"]["frames"])
    for line in _read("facts.txt").splitlines()
    if not line.startswith("#")
]

POSSESSIVES = {"she": "her", "he": "his"}
# How each kind of scene points at {A}, {B} and {C}; a pronoun scene goes by gender instead.
POINTERS = {
    "pair": ("the former", "the latter"),
    "trio": ("the first", "the second", "the third"),
    "speech": ("I", "you"),
}
