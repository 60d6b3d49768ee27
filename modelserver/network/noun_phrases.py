"""Finds where English noun phrases end, by their function words alone."""

from collections.abc import Sequence

from modelserver.tasks.passages import NAME

PRONOUNS = frozenset(
    [
        "i",
        "me",
        "you",
        "he",
        "him",
        "she",
        "it",
        "we",
        "us",
        "they",
        "them",
        "myself",
        "yourself",
        "himself",
        "herself",
        "itself",
        "ourselves",
        "themselves",
        "someone",
        "somebody",
        "anyone",
        "anybody",
        "everyone",
        "everybody",
        "nobody",
    ]
)
DETERMINERS = frozenset(
    [
        "a",
        "an",
        "the",
        "this",
        "that",
        "these",
        "those",
        "my",
        "your",
        "his",
        "her",
        "its",
        "our",
        "their",
        "some",
        "any",
        "each",
        "every",
        "no",
    ]
)
PREPOSITIONS = frozenset(
    [
        "about",
        "above",
        "across",
        "after",
        "against",
        "along",
        "among",
        "around",
        "at",
        "before",
        "behind",
        "below",
        "beside",
        "between",
        "by",
        "during",
        "for",
        "from",
        "in",
        "inside",
        "into",
        "near",
        "of",
        "off",
        "on",
        "onto",
        "outside",
        "over",
        "through",
        "to",
        "towards",
        "under",
        "up",
        "upon",
        "with",
        "without",
    ]
)
OTHER_FUNCTION_WORDS = frozenset(
    [
        "and",
        "but",
        "or",
        "nor",
        "so",
        "yet",
        "as",
        "if",
        "than",
        "then",
        "while",
        "whereas",
        "because",
        "although",
        "when",
        "where",
        "who",
        "whom",
        "whose",
        "which",
        "what",
        "why",
        "how",
        "am",
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
        "being",
        "have",
        "has",
        "had",
        "do",
        "does",
        "did",
        "will",
        "would",
        "can",
        "could",
        "may",
        "might",
        "shall",
        "should",
        "must",
        "not",
        "never",
        "very",
        "too",
        "also",
        "there",
        "here",
        "s",
        "t",
        "d",
        "ll",
        "m",
        "re",
        "ve",
    ]
)
OPENERS = DETERMINERS | PREPOSITIONS
FUNCTION_WORDS = PRONOUNS | OPENERS | OTHER_FUNCTION_WORDS


def noun_phrase_ends(words: Sequence[str]) -> list[bool]:
    """True at names and pronouns, and at the last of a run of content words.

    A run of one word counts only after a determiner or preposition; elsewhere it is likely a verb.
    """
    padded = ["", *words, ""]
    content = [word.isalnum() and word not in FUNCTION_WORDS for word in padded]

    def ends_phrase(at: int) -> bool:
        if padded[at] == NAME or padded[at] in PRONOUNS:
            return True
        if padded[at] == "her":  # "met her" has a pronoun, "her dog" a determiner
            return not content[at + 1]
        opened = content[at - 1] or padded[at - 1] in OPENERS
        return opened and content[at] and not content[at + 1]

    return [ends_phrase(at) for at in range(1, len(words) + 1)]
