"""Finds the named people among a document's chains, which carry no entity types."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from modelserver.tasks.corpora.conll import Document, Span

TITLE = re.compile(
    r"(mrs?|ms|dr|st|rev|mme|mlle|m)\.?|miss|sir|lady|lord|madame?|monsieur|master|mistress|aunt"
    r"|uncle|cousin|captain|colonel|major|general|doctor|professor|judge|squire|king|queen|count"
    r"|reverend|mademoiselle|signora?",
    re.IGNORECASE,
)
PERSONAL_PRONOUN = re.compile(
    "he|him|his|himself|she|her|hers|herself|i|me|my|mine|myself|you|your|yours|yourself"
    "|thou|thee|thy|thine|thyself",
    re.IGNORECASE,
)
OTHER_PRONOUN = re.compile(
    "it|its|itself|they|them|their|theirs|themselves|we|us|our|ours|ourselves|here|there",
    re.IGNORECASE,
)
_NEVER_A_NAME = re.compile(
    r"(grand)?(father|mother|papa|mamm?a|pa|ma)|dear(est)?|darling|one|ye|whom?|esq\.?|i\.|miss\."
    r"|ma['’]am|(lady|lord)ship|majesty|poor|old|little",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Person:
    spelling: str
    names: list[Span]  # the proper names alone, without "poor" before them or a clause after
    pronouns: list[Span]
    phrases: list[Span]


def find_people(document: Document) -> list[Person]:
    common = {word for word in document.words if word.islower()}
    chains: dict[int, list[Span]] = defaultdict(list)
    for span in sorted(set(document.spans)):
        chains[span.chain].append(span)
    people = (_as_person(spans, document, common) for spans in chains.values())
    return [person for person in people if person]


def _as_person(spans: list[Span], document: Document, common: set[str]) -> Person | None:
    words = document.words
    texts = {span: " ".join(words[span.start : span.end]) for span in spans}
    pronouns = [span for span in spans if PERSONAL_PRONOUN.fullmatch(texts[span])]
    others = [span for span in spans if OTHER_PRONOUN.fullmatch(texts[span])]
    nouns = [span for span in spans if span not in pronouns and span not in others]
    named = {span: name for span in nouns if (name := _name_in(span, document, common))}
    titled = any(TITLE.fullmatch(words[name.start]) for name in named.values())
    if not named or len(pronouns) + titled <= len(others):
        return None
    names = sorted(set(named.values()))
    forms = Counter(" ".join(words[name.start : name.end]) for name in names)
    phrases = [span for span in nouns if span not in named]
    return Person(forms.most_common(1)[0][0], names, pronouns, phrases)


def _name_in(span: Span, document: Document, common: set[str]) -> Span | None:
    """The capitalised words that head the mention, as in "poor [Mr. Hale], who sighed"."""
    words = document.words

    def is_proper(word: str) -> bool:
        listed = (TITLE, PERSONAL_PRONOUN, OTHER_PRONOUN, _NEVER_A_NAME)
        plain = word.lower() in common or any(kind.fullmatch(word) for kind in listed)
        return word[:1].isupper() and not plain

    start = span.start
    while not (is_proper(words[start]) or TITLE.fullmatch(words[start])):
        start += 1
        if start == span.end or words[start - 1].lower() in ("a", "an", "of", "who", ","):
            return None
    end = start + 1
    while end < span.end and (words[end][:1].isupper() or words[end] in ("de", "van", "von")):
        end += 1
    # After a title, even a common word is a name: "Mr. Brown".
    titled = TITLE.fullmatch(words[start]) and end - start > 1
    # In "Helen's sister" the name is somebody else's; in "the English girl" it is none.
    borrowed = any(
        span != other and span.start <= other.start <= start < other.end <= span.end
        for other in document.spans
        if other.chain != span.chain
    )
    heads = end == span.end or words[end] in (",", "of", "who", "himself", "herself", "--")
    if (titled or is_proper(words[start])) and heads and not borrowed:
        return Span(start, end, span.chain)
    return None
