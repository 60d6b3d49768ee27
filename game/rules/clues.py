"""Decide whether a clue is fair. docs/clue-rules.md states the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from game.rules.disguises import contains_name
from game.rules.hints import hints_at_position, hints_at_spelling
from game.rules.overlap import StoryWords, shared_words, story_words
from game.rules.phrasing import phrase_line
from game.rules.tokens import Token, tokenise
from stories.words import APOSTROPHES, fold, folded_words

MAX_CLUE_CHARACTERS = 200

# Past this length a clue is too long without being read, even if it has no letters.
_MAX_READ_CHARACTERS = 10 * MAX_CLUE_CHARACTERS
_QUOTES = frozenset(APOSTROPHES + '"“”„‟‚«»‹›＂″「」『』')


@dataclass(frozen=True)
class Verdict:
    reason: str | None = None
    message: str = ""
    shared: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.reason is None


def check_clue(
    clue: str, *, story: str, names: Sequence[str], max_story_words: int, used: Sequence[str] = ()
) -> Verdict:
    """Report the first rule that the clue breaks. `used` is the clues already on the table."""
    verdict = _check_alone(clue, story, tuple(sorted(names)), max_story_words)
    # The same words twice would give the answer away without being read.
    if verdict.ok and used and folded_words(clue) in map(folded_words, used):
        advice = "That clue has been used. Please think of another."
        return Verdict("repeat", advice, verdict.shared)
    return verdict


@lru_cache(maxsize=1024)  # a clue that is sent has just had its hint
def _check_alone(clue: str, story: str, names: tuple[str, ...], max_story_words: int) -> Verdict:
    if len(clue) <= _MAX_READ_CHARACTERS and not any(map(str.isalpha, clue)):
        return Verdict("empty", "Type a description in words, such as “the tall one”.")
    if len(clue) > MAX_CLUE_CHARACTERS:
        return Verdict("too_long", f"Shorten your clue to {MAX_CLUE_CHARACTERS} characters.")

    words = story_words(story, names)
    tokens = tokenise(clue)
    shared = shared_words(tokens, words)
    if advice := _name_advice(clue, tokens, names, words):
        return Verdict("name", advice, shared)
    if advice := _description_advice(tokens):
        return Verdict("not_description", advice, shared)
    if len(shared) > max_story_words:
        return Verdict("overlap", _overlap_advice(shared, max_story_words), shared)
    return Verdict(shared=shared)


def _name_advice(clue: str, tokens: list[Token], names: tuple[str, ...], story: StoryWords) -> str:
    if contains_name(clue, names, story.words):
        return "Leave out all the characters’ names, and say what this person is or does."
    line = phrase_line(tokens)
    if hints_at_spelling(line, [fold(name) for name in names], story):
        return "Describe the person, not how their name looks or sounds."
    if hints_at_position(line, story):
        return "Say what the person is or does, not where their name comes in the list or story."
    return ""


def _description_advice(tokens: list[Token]) -> str:
    if (
        not tokens
        or tokens[0].word != "the"
        or not _QUOTES.issuperset("".join(tokens[0].before.split()))
    ):
        return "Start your clue with “the”, as in “the tall one”."
    if len(tokens) == 1:
        return "Add a few words after “the”."
    return ""


def _overlap_advice(shared: tuple[str, ...], limit: int) -> str:
    quoted = ", ".join(f"“{word}”" for word in shared)
    if limit <= 0:
        return f"Use your own words in place of the story’s: {quoted}."
    return f"Keep at most {limit} of these story words, and reword the rest: {quoted}."
