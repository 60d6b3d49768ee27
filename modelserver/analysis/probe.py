"""Tests whether slots hold entities, against a corpus that says whom each mention means."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any

import numpy as np

from modelserver.analysis.intervals import difference, resampled, share
from modelserver.analysis.readings import Reader, Reading
from modelserver.errors import BadInput
from modelserver.records import LinkedRecord
from modelserver.tasks.corpora.people import PERSONAL_PRONOUN
from modelserver.tasks.files import find_files, read_file
from modelserver.tasks.passages import NOBODY, Passage, to_passage
from modelserver.tasks.words import find_words, split_words

MAX_PASSAGES = 300
MIN_BOOKS = 3  # with fewer, resampling books gives no honest interval


@dataclass(frozen=True)
class Sighting:
    """One mention: whom it means, and where the model and the control put it."""

    book: str
    kind: str  # "pronouns", "phrases" or "names"
    wording: str
    referent: int
    slot: int
    last_name: int
    candidates: int


def read_coreference(path: Path) -> list[LinkedRecord]:
    records = [one for file in find_files(path) for one in read_file(file)]
    if linked := [one for one in records if isinstance(one, LinkedRecord)]:
        return linked
    raise BadInput(f"{path} holds no coreference labels; --coreference takes LitBank or GAP.")


def probe_slots(
    read: Reader, records: Sequence[LinkedRecord], trained_groups: Collection[str]
) -> dict[str, Any]:
    unseen = [record for record in records if record.group not in trained_groups]
    chosen = random.Random(0).sample(unseen, min(len(unseen), MAX_PASSAGES))
    result: dict[str, Any] = {
        "passages": len(chosen),
        "books": len({record.group or record.id for record in chosen}),
        "books_left_out": len({one.group for one in records if one.group in trained_groups}),
        "referents": {},
        "pairs": None,
    }
    if result["books"] < MIN_BOOKS:
        return result
    by_passage, named = [], False
    for record in chosen:
        if reading := read(passage := to_passage(record)):
            by_passage.append(list(_sightings(record, passage, reading)))
            named = reading.slots_are_names
    if named:
        result["referents"] = _referents([one for passage in by_passage for one in passage])
    model, control = _sharing(by_passage, "slot"), _sharing(by_passage, "last_name")
    return result | {"pairs": model and {"model": model, "last_name": control}}


def _later_name(last: int, owner: int) -> int:
    return last if owner == NOBODY else owner


def _sightings(record: LinkedRecord, passage: Passage, reading: Reading) -> Iterator[Sighting]:
    story, candidates = passage.story, passage.candidates
    # A name of several words is one word of the passage.
    widths = [1 if one == NOBODY else len(split_words(candidates[one])) for one in story.owners]
    words = find_words(record.story)
    starts = [words[place].start() for place in accumulate(widths[:-1], initial=0)]
    last_names = list(accumulate(story.owners, _later_name))

    def sighting(kind: str, places: list[int], referent: int) -> Sighting:
        written = reading.writes[places].sum(axis=0)
        return Sighting(
            book=record.group or record.id,
            kind=kind,
            wording=" ".join(story.words[place] for place in places),
            referent=referent,
            slot=int(written.argmax()) if written.any() else NOBODY,
            # Before any name, the control takes the first that is to come.
            last_name=max(last_names[places[0]], 0),
            candidates=len(candidates),
        )

    for place, owner in story.mentions():
        yield sighting("names", [place], owner)
    for mention in record.mentions:
        if mention.name in candidates:
            referent = candidates.index(mention.name)
            span = range(bisect_left(starts, mention.start), bisect_left(starts, mention.end))
            own = [
                at for at in span if passage.links[at] == referent and story.owners[at] == NOBODY
            ]
            is_pronoun = PERSONAL_PRONOUN.fullmatch(record.story[mention.start : mention.end])
            if own:
                yield sighting("pronouns" if is_pronoun else "phrases", own, referent)


def _referents(sightings: list[Sighting]) -> dict[str, Any]:
    """How often a mention is written mostly to the slot of the person whom it means."""
    mentions = [one for one in sightings if one.kind != "names"]
    parts = {
        "pronouns": [one for one in mentions if one.kind == "pronouns"],
        "phrases": [one for one in mentions if one.kind == "phrases"],
        "not_last_name": [one for one in mentions if one.last_name != one.referent],
    }
    rows = {}
    for name, part in parts.items():
        if part:
            books = [one.book for one in part]
            model = [one.slot == one.referent for one in part]
            control = [one.last_name == one.referent for one in part]
            rows[name] = {
                "mentions": len(part),
                "model": share(model, books),
                "last_name": float(np.mean(control)),
                "chance": float(np.mean([1 / one.candidates for one in part])),
                "lead": difference(model, control, books),
            }
    return rows


def _sharing(by_passage: list[list[Sighting]], place: str) -> dict[str, Any] | None:
    """How often two mentions go to one slot, if they mean one person and if they do not.

    Pairs that read alike are skipped, since a slot for the word "she" would pass for an entity.
    """
    books: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, 2)))
    for sightings in by_passage:
        for one, other in combinations(sightings, 2):
            if one.wording != other.wording:
                together = getattr(one, place) == getattr(other, place) != NOBODY
                books[one.book][int(one.referent != other.referent)] += (together, 1)
    counts = np.array([books[book].ravel() for book in sorted(books)]).reshape(-1, 4)
    same_shared, same, different_shared, different = counts.sum(axis=0).tolist()
    if not (same and different):
        return None
    return {
        "pairs": int(same + different),
        "same": same_shared / same,
        "different": different_shared / different,
        "gap": resampled(counts, lambda a, of_a, b, of_b: a / of_a - b / of_b),
    }
