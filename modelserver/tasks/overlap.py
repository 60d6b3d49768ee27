"""Finds the stories that come from the same book or writer as held-out ones."""

import re
from collections.abc import Iterator, Sequence

from modelserver.records import StoryRecord
from modelserver.tasks.words import fold, split_words

# Long enough that no stock phrase reaches it, and short enough to fit between changed names.
RUN_WORDS = 12
# A passage of a book, named as in LitBank: its Gutenberg number, its title, and the words' places.
_PASSAGE_ID = re.compile(r"(\d+_\w+)-\d{4,}-\d{4,}")


def book_of(record: StoryRecord) -> str | None:
    match = _PASSAGE_ID.fullmatch(record.id)
    return match[1] if match else None


def apart_from(
    held_out: Sequence[StoryRecord], records: Sequence[StoryRecord]
) -> list[StoryRecord]:
    """The records, less each whole group that shares a book or a run of words with the held out."""
    if not records:
        return []
    books = {book_of(record) for record in held_out} - {None}
    runs = {run for record in held_out for run in _runs(record.story)}
    tainted = {
        record.group or record.story
        for record in records
        if book_of(record) in books or not runs.isdisjoint(_runs(record.story))
    }
    return [record for record in records if (record.group or record.story) not in tainted]


def _runs(story: str) -> Iterator[int]:
    """A hash of each run of words; a shorter story is one run."""
    words = tuple(fold(word) for word in split_words(story) if word[0].isalnum())
    return (hash(words[at : at + RUN_WORDS]) for at in range(max(1, len(words) - RUN_WORDS + 1)))
