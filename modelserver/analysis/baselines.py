"""Shortcuts that answer without understanding. Data on which they do well is easy.

None picks a candidate that the description itself names, and ties go to the first mentioned.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

from modelserver.analysis.accuracy import accuracy
from modelserver.tasks.passages import NOBODY, Passage, Text

_FUNCTION_WORD = re.compile(
    "a|an|and|are|as|at|be|been|but|by|character|did|do|does|for|from|had|has|have|he|her|him|his"
    "|i|in|is|it|its|my|not|of|on|one|or|person|s|she|t|that|the|their|they|this|to|was|were"
    "|which|who|whom|whose|with|you"
)


def most_mentioned(story: Text, description: Text) -> int:
    return _best(Counter(owner for _, owner in story.mentions()), description)


def nearest_name(story: Text, description: Text) -> int:
    """The name nearest to the stretch of the story that best matches the description."""
    shared = shared_words(story, description)
    if not any(shared):
        return most_mentioned(story, description)
    width = min(len(description.words), len(shared))
    wanted = set(description.words)
    # Function words only settle where, around the content words, the stretch lies.
    weights = (
        width * hit + (word in wanted) for word, hit in zip(story.words, shared, strict=True)
    )
    totals = [0, *accumulate(weights)]
    start = max(range(len(totals) - width), key=lambda at: totals[at + width] - totals[at])
    hits = [place for place in range(start, start + width) if story.words[place] in wanted]
    nearness: dict[int, int] = {}
    for place, owner in story.mentions():
        distance = max(hits[0] - place, place - hits[-1], 0)
        nearness[owner] = max(-distance, nearness.get(owner, -distance))
    return _best(nearness, description)


def word_overlap(story: Text, description: Text) -> int:
    """The name whose sentences share the most content words with the description."""
    shared = shared_words(story, description)
    sentences = list(accumulate(word in ".!?" for word in story.words))
    words_in: dict[int, set[str]] = {}
    for sentence, word, hit in zip(sentences, story.words, shared, strict=True):
        if hit:
            words_in.setdefault(sentence, set()).add(word)
    words_of: dict[int, set[str]] = {}
    for place, owner in story.mentions():
        words_of.setdefault(owner, set()).update(words_in.get(sentences[place], ()))
    return _best({owner: len(words) for owner, words in words_of.items()}, description)


BASELINES: dict[str, Callable[[Text, Text], int]] = {
    "most_mentioned": most_mentioned,
    "nearest_name": nearest_name,
    "word_overlap": word_overlap,
}


def score_baselines(passages: Sequence[Passage]) -> dict[str, float]:
    pairs = [
        (passage.story, question.description)
        for passage in passages
        for question in passage.questions
    ]
    return {
        name: accuracy(passages, (shortcut(*pair) for pair in pairs))
        for name, shortcut in BASELINES.items()
    }


def shared_words(story: Text, description: Text) -> list[bool]:
    content = {
        word for word in description.words if word.isalnum() and not _FUNCTION_WORD.fullmatch(word)
    }
    return [word in content for word in story.words]


def _best(scores: Mapping[int, int], description: Text) -> int:
    named = set(description.owners)
    return max(sorted(scores), key=lambda one: (one not in named, scores[one]), default=NOBODY)
