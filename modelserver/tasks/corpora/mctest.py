"""Reads MCTest: children's stories, whose questions and sentences are reworded as descriptions."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from modelserver.errors import BadInput
from modelserver.records import Expression, StoryRecord
from modelserver.tasks.corpora.lines import blaming, composed, numbered_rows
from modelserver.tasks.corpora.rewording import from_question, from_sentence

MIN_NAMES, MAX_NAMES = 2, 6
MADE_FROM_SENTENCES = 4
QUESTIONS, CHOICES = 4, "ABCD"

_TITLE = r"(?:Mrs?|Ms|Dr)\.? |(?:Miss|Aunt|Uncle|Grandma|Grandpa|King|Queen|Prince|Princess) "
_CAPITALISED = re.compile(rf"\b({_TITLE})?([A-Z][^\W\d_]+)\b")
_NOT_A_CHARACTER = re.compile(
    r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|Birth)days?|January|February|March|June|July|August"
    r"|(Sept|Nov|Dec)ember|October|Christmas|Halloween|Easter|Thanksgiving|English|French|Spanish"
    r"|Chinese|Mrs?|Ms|Dr|[A-Z]+|Oh|Hi|Hello|Hey|Yes|Please|Thanks?|Let|Wow|Okay|Street|Park|Day"
)
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bMrs)[.!?]+\"?\s+")


def answer_key(file: Path) -> Path:
    return file.with_suffix(".ans")


def read_mctest(file: Path) -> list[StoryRecord]:
    rows = numbered_rows(file)
    for number, cells in rows:
        if len(cells) != 3 + QUESTIONS * (1 + len(CHOICES)):
            raise BadInput(f"{file}, line {number}: neither MCTest's 23 columns nor GAP's header.")
    if not answer_key(file).is_file():
        raise BadInput(f"{file} needs its answers beside it, in {answer_key(file).name}.")
    keys = [key for _, key in numbered_rows(answer_key(file))]
    if len(keys) != len(rows) or any(
        len(key) != QUESTIONS or not set(key) <= set(CHOICES) for key in keys
    ):
        raise BadInput(f"{answer_key(file)} must hold four letters, A to D, for each story.")
    records = []
    for (number, cells), key in zip(rows, keys, strict=True):
        with blaming(file, number):
            records.append(_record([composed(cell.strip()) for cell in cells], key))
    return [record for record in records if record]


def _record(cells: list[str], key: list[str]) -> StoryRecord | None:
    story = " ".join(re.sub(r"\\newline|\\tab", " ", cells[2]).split())
    questions = [re.sub(r"^\w+: *", "", question) for question in cells[3 :: 1 + len(CHOICES)]]
    names = _characters(story, questions)
    if not MIN_NAMES <= len(names) <= MAX_NAMES:
        return None
    answers = [
        cells[4 + number * (1 + len(CHOICES)) + CHOICES.index(letter)].rstrip(".")
        for number, letter in enumerate(key)
    ]
    asked = [
        (from_question(question), answer)
        for question, answer in zip(questions, answers, strict=True)
        if answer in names
    ]
    expressions = list(_usable([*asked, *_from_sentences(story, names)], names))
    author = re.search(r"Author: *(\w+)", cells[1])
    return StoryRecord(
        id=cells[0],
        story=story,
        names=names,
        expressions=expressions,
        group=f"mctest-{author[1] if author else cells[0]}",
    )


def _characters(story: str, questions: list[str]) -> list[str]:
    """Words that are capitalised even within a sentence, and are not used only as places are."""
    text = " ".join([story, *questions])
    common = set(re.findall(r"\b[a-z]+", text))
    within, acting, seen = set(), set(), Counter[str]()
    for match in _CAPITALISED.finditer(text):
        name, before = match[0], text[max(0, match.start() - 12) : match.start()]
        if _NOT_A_CHARACTER.fullmatch(match[2]) or (name.lower() in common and not match[1]):
            continue
        if match[1] or re.search(r"[a-z,] $", before):
            within.add(name)
        if match.start() < len(story):
            seen[name] += 1
            # The second of two capitalised words is a surname, or part of a place's name.
            if not re.search(r"\b(in|at|on|to|of|from|the|an?|(?!And|But)[A-Z]\w+) $", before):
                acting.add(name)
    return [name for name in seen if name in within and name in acting]


def _from_sentences(story: str, names: list[str]) -> list[tuple[str | None, str]]:
    """A few, shared out among the characters, so that the hero is not always the answer."""
    sentences = _SENTENCE_END.split(story + " ")
    made = [(from_sentence(sentence, name), name) for sentence in sentences for name in names]
    pool = list(_usable(made, names))
    random.Random(story).shuffle(pool)
    shares = [[one for one in pool if one.target == name][:2] for name in names]
    in_turn = [share[turn] for turn in (0, 1) for share in shares if turn < len(share)]
    return [(one.text, one.target) for one in in_turn[:MADE_FROM_SENTENCES]]


def _usable(pairs: list[tuple[str | None, str]], names: list[str]) -> Iterator[Expression]:
    """Each description once, unless it fits two characters, is a name, or holds its target's."""
    distinct = list(dict.fromkeys(pairs))
    fits = Counter(text for text, _ in distinct)
    for text, name in distinct:
        if text and fits[text] == 1 and text not in names and not re.search(rf"\b{name}\b", text):
            yield Expression(text=text, target=name)
