"""Writes a story of four scenes, in which no fact has a name as its subject."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from webapp.rehearsal.prose.vocabulary import FACTS, FILLERS, POINTERS, POSSESSIVES, SCENES, Fact

MIN_WORDS = 60
MAX_WORDS = 110
MAX_DRAFTS = 100  # names of very many words can make every draft too long
CHARACTERS = 4
FACTS_EACH = 3
# Drawn without replacement: a story of trios alone names nobody outside a list, and is refused.
SCENE_DECK = {"pronoun": 5, "speech": 3, "pair": 1, "trio": 2}
# With even shares, the name just before a fact would be its owner half of the time.
SHARES_OF_TWO = [(2, 1), (2, 1), (1, 2)]

_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Character:
    name: str
    pronoun: str


@dataclass(frozen=True)
class Scene:
    kind: str
    fact_counts: dict[Character, int]  # in the order A, B, C


def write_story(names: Sequence[str], rng: random.Random) -> str:
    if len(set(names)) != CHARACTERS or len(names) != CHARACTERS:
        raise ValueError(f"A synthetic story needs {CHARACTERS} different names.")
    pronouns = rng.sample(["she", "she", "he", "he"], CHARACTERS)
    characters = [Character(*pair) for pair in zip(names, pronouns, strict=True)]
    for _ in range(MAX_DRAFTS):
        story = _draft(characters, rng)
        if MIN_WORDS <= len(story.split()) <= MAX_WORDS:
            break
    return story


def _draft(characters: list[Character], rng: random.Random) -> str:
    facts = iter(rng.sample(FACTS, CHARACTERS * FACTS_EACH))
    return " ".join(_tell(scene, facts, rng) for scene in _plan(characters, rng))


def _plan(characters: list[Character], rng: random.Random) -> list[Scene]:
    """Scenes that give every character the same number of facts."""
    kinds = rng.sample(list(SCENE_DECK), CHARACTERS, counts=SCENE_DECK.values())
    while True:
        scenes = [_cast(kind, characters, rng) for kind in kinds]
        totals: Counter[Character] = Counter()
        for scene in scenes:
            totals.update(scene.fact_counts)
        if set(totals.values()) == {FACTS_EACH}:
            return scenes


def _cast(kind: str, characters: list[Character], rng: random.Random) -> Scene:
    lead, *others = rng.sample(characters, CHARACTERS)
    if kind == "pronoun":
        others = [other for other in others if other.pronoun != lead.pronoun]
    shares = (1, 1, 1) if kind == "trio" else rng.choice(SHARES_OF_TWO)
    return Scene(kind, dict(zip([lead, *others], shares, strict=False)))


def _tell(scene: Scene, facts: Iterator[Fact], rng: random.Random) -> str:
    roles = dict(zip("ABC", scene.fact_counts, strict=False))
    last_named = roles["A"]

    def fill(match: re.Match[str]) -> str:
        nonlocal last_named
        slot = match[1]
        if slot in roles:
            last_named = roles[slot]
            return last_named.name
        if slot == "her":
            return POSSESSIVES[last_named.pronoun]
        text = _clauses(scene, facts, rng) if slot == "Facts" else rng.choice(FILLERS[slot.lower()])
        return text[0].upper() + text[1:] if slot.istitle() else text

    return _SLOT.sub(fill, rng.choice(SCENES[scene.kind]))


def _clauses(scene: Scene, facts: Iterator[Fact], rng: random.Random) -> str:
    pointers = POINTERS.get(scene.kind) or [character.pronoun for character in scene.fact_counts]
    clauses = [
        f"{pointer} " + " and ".join(rng.choice(next(facts).wordings) for _ in range(count))
        for pointer, count in zip(pointers, scene.fact_counts.values(), strict=True)
    ]
    rng.shuffle(clauses)
    return f"{', '.join(clauses[:-1])}{rng.choice(FILLERS['contrast'])} {clauses[-1]}"
