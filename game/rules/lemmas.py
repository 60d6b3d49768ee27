"""Find a word's lemmas, using its neighbours to tell "who saw" from "the saw"."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain
from pathlib import Path

from game.rules.tokens import Token
from stories.english import readings
from stories.words import FUNCTION_WORDS, WORD_CLASSES, read_word_list

_DATA = Path(__file__).parent / "data"
_FIXES = dict(pair.split("=") for pair in read_word_list(_DATA / "lemma-fixes.txt"))
_ING_NOUNS = read_word_list(_DATA / "ing-nouns.txt")

_GENERIC_HEADS = frozenset({"one", "person", "character"})
_ALSO_NOUNS = frozenset({"can", "will", "mine", "might"})
_ALSO_PREPOSITIONS = frozenset({"like", "past"})
_DETERMINERS = WORD_CLASSES["article"] | WORD_CLASSES["possessive"]


class Slot(Enum):
    """What the words around a token suggest that it is."""

    NOUN = auto()
    VERB = auto()
    BARE_VERB = auto()
    COMPARISON = auto()
    UNKNOWN = auto()


def content_lemmas(tokens: Sequence[Token], index: int) -> frozenset[str]:
    """The lemmas this token may have; none if it is a word that never counts."""
    word = tokens[index].word
    if len(word) < 2 or (word in FUNCTION_WORDS and word not in _ALSO_NOUNS):
        return frozenset()
    return _lemmas(word, slot_of(tokens, index))


def slot_of(tokens: Sequence[Token], index: int) -> Slot:
    token = tokens[index]
    following = tokens[index + 1].word if tokens[index + 1 :] and token.after.isspace() else ""
    if following == "than" or following in _GENERIC_HEADS:
        return Slot.COMPARISON
    if index == 0 or not token.before.isspace():
        return Slot.UNKNOWN
    previous = tokens[index - 1]
    if previous.word in WORD_CLASSES["modal"] or previous.word == "to":
        return Slot.BARE_VERB
    if previous.word in WORD_CLASSES["subject"] or previous.word in WORD_CLASSES["be"]:
        return Slot.VERB
    if previous.word in _DETERMINERS or previous.possessive:
        return Slot.NOUN
    if previous.word in FUNCTION_WORDS or previous.word in _GENERIC_HEADS:
        return Slot.UNKNOWN
    kinds = readings(previous.word)
    if previous.typed.istitle() and (index > 1 or not kinds):
        return Slot.VERB  # after a name
    after_determiner = index > 1 and tokens[index - 2].word in _DETERMINERS
    is_object = kinds.keys() == {"VERB"} and token.word.endswith("s")  # "raked leaves"
    return Slot.NOUN if is_object or ("ADJ" in kinds and after_determiner) else Slot.UNKNOWN


@lru_cache(maxsize=20_000)
def _lemmas(word: str, slot: Slot) -> frozenset[str]:
    if word in _ALSO_NOUNS and slot is not Slot.NOUN:
        return frozenset()
    if word in _ALSO_PREPOSITIONS and slot in (Slot.UNKNOWN, Slot.COMPARISON):
        return frozenset()
    lemmas = {_FIXES[word]} if word in _FIXES else _dictionary_lemmas(word, slot)
    return frozenset(lemmas - _GENERIC_HEADS)


def _dictionary_lemmas(word: str, slot: Slot) -> set[str]:
    kinds = readings(word)
    if not kinds:
        return _guessed_lemmas(word)
    every = set(chain.from_iterable(kinds.values()))
    nouns, verbs = set(kinds.get("NOUN", ())), set(kinds.get("VERB", ()))
    if word.endswith("er") and word in nouns:
        # A cleaner and a stranger are people far more often than they are comparatives.
        return every if slot in (Slot.COMPARISON, Slot.VERB) else {word}
    if word.endswith("ing") and word not in _ING_NOUNS:
        return every
    if slot is Slot.NOUN and nouns:
        return nouns
    if slot is Slot.VERB and verbs:
        return verbs - {word} or every
    if slot is Slot.BARE_VERB and word in verbs:
        return {word}
    return every


def _guessed_lemmas(word: str) -> set[str]:
    """Undo regular endings on a word that the dictionary lacks: texted, vlogging, selfies."""
    guesses = {word}
    if word.endswith("s") and not word.endswith("ss"):
        guesses.add(word[:-1])
    if word.endswith(("ies", "ied", "iest")):
        guesses.add(word[: word.rindex("ie")] + "y")
    for ending in ("es", "ed", "ing", "est"):
        stem = word.removesuffix(ending)
        if stem != word and len(stem) > 2:
            guesses |= {stem, stem + "e", stem[:-1] if stem[-1] == stem[-2] else stem}
    return guesses
