"""Find the words that a clue takes from its story."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from game.rules.lemmas import content_lemmas
from game.rules.tokens import Token, tokenise


class StoryWords(NamedTuple):
    words: frozenset[str]
    content_words: frozenset[str]
    lemmas: frozenset[str]
    lone_letters: frozenset[str]  # the B of "got a B"


@lru_cache(maxsize=4096)
def story_words(story: str, names: tuple[str, ...]) -> StoryWords:
    tokens = tokenise(story)
    # The name Mark does not make "marks" a story word.
    name_words = {token.word for name in names for token in tokenise(name)}
    content_words: set[str] = set()
    lemmas: set[str] = set()
    for index, token in enumerate(tokens):
        if token.word not in name_words and (found := content_lemmas(tokens, index)):
            content_words.add(token.word)
            lemmas |= found
    return StoryWords(
        words=frozenset(token.word for token in tokens) - name_words,
        content_words=frozenset(content_words),
        lemmas=frozenset(lemmas),
        lone_letters=frozenset(
            token.word
            for token in tokens
            if len(token.word) == 1 and token.typed[0].isupper() and token.before.isspace()
        ),
    )


def shared_words(clue: Sequence[Token], story: StoryWords) -> tuple[str, ...]:
    """The clue's words, as typed, that the story also uses: one for each lemma."""
    shared = []
    counted: set[str] = set()
    for index, token in enumerate(clue):
        lemmas = content_lemmas(clue, index)
        matches = lemmas & story.lemmas
        # The same spelling counts whatever its sense, so that players can predict the rule.
        if lemmas and token.word in story.content_words:
            matches |= {token.word}
        if matches and counted.isdisjoint(matches):
            shared.append(token.typed)
        counted |= matches
    return tuple(shared)
