"""Decide whether a written story can be used, and tell its writer what to fix."""

from collections.abc import Sequence
from dataclasses import dataclass

from stories.gibberish import is_not_english, is_padded, is_word_salad
from stories.mentions import undescribed_names
from stories.words import masked_words, words_with_names

# A text is too long at this many characters for each word allowed, however few spaces it has.
_CHARACTERS_PER_WORD = 30


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


def count_words(text: str) -> int:
    """Count what stands between spaces, as a writer would; lone punctuation is no word."""
    return sum(any(map(str.isalnum, chunk)) for chunk in text.split())


def missing_names(text: str, names: Sequence[str]) -> list[str]:
    mentioned = set(words_with_names(text, names))
    return [name for index, name in enumerate(names) if index not in mentioned]


def check_story(
    text: str, names: Sequence[str], *, min_words: int, max_words: int
) -> list[Problem]:
    """Every problem with the story, at most one for each code; none if it can be used."""
    if len(text) > _CHARACTERS_PER_WORD * max_words:
        return [Problem("too_long", f"Your story is too long. Cut it to {max_words} words.")]

    problems = []
    count = count_words(text)
    if count < min_words:
        advice = f"Add at least {min_words - count} more to reach {min_words}."
        problems.append(Problem("too_short", f"Your story has {_words(count)}. {advice}"))
    if count > max_words:
        advice = f"Cut at least {count - max_words} to get down to {max_words}."
        problems.append(Problem("too_long", f"Your story has {_words(count)}. {advice}"))
    if missing := missing_names(text, names):
        advice = f"Put {_joined(missing)} in your story, spelled as shown."
        problems.append(Problem("missing_name", advice))
    if undescribed := undescribed_names(text, names):
        advice = f"Tell us more about {_joined(undescribed)}."
        reason = "Each character needs something of their own to do or be."
        problems.append(Problem("undescribed", f"{advice} {reason}"))
    if advice := _gibberish_advice(text, names, min_words):
        problems.append(Problem("gibberish", advice))
    return problems


def _gibberish_advice(text: str, names: Sequence[str], min_words: int) -> str:
    words = masked_words(text, names)
    if is_not_english(words):
        return "Much of this does not read as English. Check the spelling and use English words."
    if is_padded(words, min_words=min_words):
        return "The same words repeat many times. Replace the repeats with more of the story."
    if is_word_salad(text, names):
        return "This is hard to read as a story. Write it in full sentences."
    return ""


def _words(count: int) -> str:
    return "1 word" if count == 1 else f"{count} words"


def _joined(names: Sequence[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
