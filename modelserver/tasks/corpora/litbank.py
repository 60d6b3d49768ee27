"""Cuts documents with coreference chains, such as LitBank's, into passages about named people."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from modelserver.records import Expression, LinkedRecord, Mention
from modelserver.tasks.corpora.conll import Document, Span, read_documents
from modelserver.tasks.corpora.lines import blaming
from modelserver.tasks.corpora.people import Person, find_people
from modelserver.tasks.passages import to_passage

MIN_WORDS, MAX_WORDS = 100, 250
MIN_PEOPLE, MAX_PEOPLE = 2, 5

_NO_SPACE_BEFORE = re.compile(r"[.,;:!?)\]”’]+|['’](s|ll|ve|m|d|re)|n['’]t", re.IGNORECASE)
_NO_SPACE_AFTER = re.compile(r"[(\[“‘]")


def read_litbank(file: Path) -> list[LinkedRecord]:
    records: list[LinkedRecord] = []
    for document in read_documents(file):
        with blaming(file, document.line):
            records += _passages(document)
    return records


def _passages(document: Document) -> Iterator[LinkedRecord]:
    """From each sentence on, the longest passage that fits; passages do not overlap."""
    people, spaces = find_people(document), _spaces(document.words)
    bounds = [*document.sentence_starts, len(document.words)]
    lengths = [sum(map(_is_word, document.words[a:b])) for a, b in pairwise(bounds)]
    done = 0
    for first, start in enumerate(bounds[:-1]):
        if start < done:
            continue
        length, fitting = 0, []
        for last in range(first, len(lengths)):
            if (length := length + lengths[last]) > MAX_WORDS:
                break
            if length >= MIN_WORDS:
                fitting.append(range(start, bounds[last + 1]))
        for places in reversed(fitting):
            if record := _passage(document, places, people, spaces):
                yield record
                done = places.stop
                break


def _passage(
    document: Document, places: range, people: list[Person], spaces: list[str]
) -> LinkedRecord | None:
    def within(spans: list[Span]) -> list[Span]:
        return [span for span in spans if span.start in places and span.end - 1 in places]

    cast = {person.spelling: person for person in people if within(person.names)}
    if not MIN_PEOPLE <= len(cast) <= MAX_PEOPLE:
        return None
    names = {span: name for name, person in cast.items() for span in within(person.names)}
    story, starts, ends = _detokenise(document.words, spaces, places, names)

    def wording(span: Span) -> str:
        return " ".join(document.words[span.start : span.end]).lower()

    fits = Counter(text for person in cast.values() for text in set(map(wording, person.phrases)))
    mentions, expressions = [], {}
    for name, person in cast.items():
        for span in sorted(within(person.pronouns + person.phrases)):
            start, end = starts[span.start], ends[span.end - 1]
            mentions.append(Mention(start=start, end=end, name=name))
            holds_name = any(span.start <= own.start < span.end for own in person.names)
            if span in person.phrases and fits[wording(span)] == 1 and not holds_name:
                expressions[wording(span)] = Expression(text=story[start:end], target=name)
    book = document.name.removesuffix("_brat")
    part = f".{document.part}" if document.part else ""
    record = LinkedRecord(
        id=f"{book}{part}-{places.start:04}-{places.stop:04}",
        story=story,
        names=list(cast),
        expressions=list(expressions.values()),
        mentions=mentions,
        group=book,
    )
    # "Elliot" would also be found in the name of a "Miss Elliot" who is no candidate.
    passage = to_passage(record)
    found = [passage.candidates[owner] for _, owner in passage.story.mentions()]
    return record if mentions and found == [names[span] for span in sorted(names)] else None


def _detokenise(
    words: list[str], spaces: list[str], places: range, names: dict[Span, str]
) -> tuple[str, dict[int, int], dict[int, int]]:
    """The text with the names respelt, and the characters at which each word starts and ends."""
    respelt = {place: "" for span in names for place in range(span.start, span.end)}
    respelt |= {span.start: name for span, name in names.items()}
    text, starts, ends = "", {}, {}
    for place in places:
        word = respelt.get(place, words[place])
        text += spaces[place] if text and word else ""
        starts[place] = len(text)
        text += word
        ends[place] = len(text)
    return text, starts, ends


def _spaces(words: list[str]) -> list[str]:
    """What stands before each word. Straight quotes and italics' marks open and close in turn."""
    spaces, opened, glued = [], set[str](), True
    for word in words:
        closes, opens = word in opened, word in ('"', "_") and word not in opened
        if opens or closes:
            opened ^= {word}
        spaces.append("" if glued or closes or _NO_SPACE_BEFORE.fullmatch(word) else " ")
        glued = opens or bool(_NO_SPACE_AFTER.fullmatch(word))
    return spaces


def _is_word(word: str) -> bool:
    return word[:1].isalnum()
