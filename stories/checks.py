"""Decide whether a written story can be used, and tell its writer what to fix."""

from collections.abc import Sequence
from dataclasses import dataclass

from stories.words import words_with_names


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
    problems = []
    count = count_words(text)
    if count < min_words:
        problems.append(Problem("too_short", f"Write at least {min_words} words."))
    if count > max_words:
        problems.append(Problem("too_long", f"Write at most {max_words} words."))
    if missing := missing_names(text, names):
        problems.append(Problem("missing_name", f"Add {', '.join(missing)} to your story."))
    return problems
