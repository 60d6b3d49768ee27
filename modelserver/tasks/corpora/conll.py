"""Parses CoNLL-2012 files: a word a line, with coreference chains in the last column."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from modelserver.errors import BadInput
from modelserver.tasks.corpora.lines import blaming, composed, numbered_lines

_BEGIN = re.compile(r"#begin document \(?([^);]+)\)?(?:; part 0*(\d+))?")
_BRACKET = re.compile(r"(\()?(\d+)(\))?")


class Span(NamedTuple):
    start: int
    end: int
    chain: int


@dataclass
class Document:
    name: str
    part: int
    line: int
    words: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)


def read_documents(file: Path) -> list[Document]:
    documents: list[Document] = []
    opened: dict[int, list[int]] = defaultdict(list)
    in_sentence = False
    for number, line in numbered_lines(file):
        if line.strip() and not line.startswith("#"):
            with blaming(file, number):
                if not documents:
                    raise ValueError("expected '#begin document' first, as in CoNLL-2012")
                if not in_sentence:
                    documents[-1].sentence_starts.append(len(documents[-1].words))
                _add_word(documents[-1], line, opened)
            in_sentence = True
            continue
        in_sentence = False
        if begin := _BEGIN.match(line):
            _require_closed(file, opened)
            documents.append(Document(begin[1].strip(), int(begin[2] or 0), number))
    _require_closed(file, opened)
    return documents


def _add_word(document: Document, line: str, opened: dict[int, list[int]]) -> None:
    # LitBank leaves the last column empty where OntoNotes has a dash.
    columns = line.split("\t") if "\t" in line else line.split()
    if len(columns) < 5:
        raise ValueError("expected at least 5 columns, with the word in the fourth")
    place = len(document.words)
    document.words.append(composed(columns[3].strip()))
    for mark in re.findall(r"\(\d+\)|\(\d+|\d+\)|[^|\s_-]+", columns[-1]):
        if not (bracket := _BRACKET.fullmatch(mark)) or not (bracket[1] or bracket[3]):
            raise ValueError(f"{mark!r} in the last column is not a chain's bracket")
        chain = int(bracket[2])
        if bracket[1]:
            opened[chain].append(place)
        if bracket[3]:
            if not opened[chain]:
                raise ValueError(f"chain {chain} is closed, but was not opened")
            document.spans.append(Span(opened[chain].pop(), place + 1, chain))


def _require_closed(file: Path, opened: dict[int, list[int]]) -> None:
    if unclosed := [chain for chain, starts in opened.items() if starts]:
        raise BadInput(f"{file}: a mention of chain {unclosed[0]} is never closed.")
