"""Decide whether a clue is fair."""

from collections.abc import Sequence
from dataclasses import dataclass

from stories.words import FUNCTION_WORDS, folded_words, words_with_names

MAX_CLUE_CHARACTERS = 200


@dataclass(frozen=True)
class Verdict:
    reason: str | None = None
    message: str = ""
    shared: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.reason is None


def check_clue(clue: str, *, story: str, names: Sequence[str], max_story_words: int) -> Verdict:
    if not any(map(str.isalpha, clue)):
        return Verdict("empty", "Type a description that starts with “the”.")
    if len(clue) > MAX_CLUE_CHARACTERS:
        return Verdict("too_long", f"Shorten your clue to {MAX_CLUE_CHARACTERS} characters.")
    if any(isinstance(word, int) for word in words_with_names(clue, names)):
        return Verdict("name", "Describe the character without using a name.")
    words = folded_words(clue)
    if len(words) < 2 or words[0] != "the":
        return Verdict("not_description", "Start with “the”, as in “the tall one”.")
    counted = set(folded_words(story)) - FUNCTION_WORDS - {"one", "person", "character"}
    shared = tuple(word for word in dict.fromkeys(words) if word in counted)
    if len(shared) > max_story_words:
        return Verdict("overlap", f"Use at most {max_story_words} words from the story.", shared)
    return Verdict(shared=shared)
