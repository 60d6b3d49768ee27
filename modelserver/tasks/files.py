"""Finds the stories under a path, and the split that each belongs to."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from modelserver.errors import BadInput
from modelserver.jsonl import read_jsonl
from modelserver.records import SPLIT_SPELLINGS, Split, StoryRecord
from modelserver.tasks.corpora import gap, litbank, mctest
from modelserver.tasks.overlap import book_of

# Most guarded first: where a file's name and one of its lines disagree, the earlier one holds.
SPLITS: tuple[Split, ...] = get_args(Split)[::-1]
_SPELLINGS = {**SPLIT_SPELLINGS, "development": "validation"}
# GAP has no file named train: its authors give this one for developing models.
_TRAINING_FILES = {"gap-development.tsv"}


def find_files(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    # A release keeps other tables beside its splits; they are not more stories.
    data = path if path.name == "data" else path / "data"
    release = [file for file in _files(data, "jsonl") if split_of_file(file)]
    if files := release or _files(path, "jsonl") or _files(path, "conll") or _files(path, "tsv"):
        return files
    raise BadInput(f"{path} holds no .jsonl, .conll or .tsv file, and is not a release.")


def split_of_file(file: Path) -> Split | None:
    """The split that a word of the file's name gives, as in dev.jsonl or books-test-2.jsonl."""
    if file.name in _TRAINING_FILES:
        return "train"
    words = {_SPELLINGS.get(word, word) for word in re.findall("[a-z]+", file.stem.lower())}
    return next((split for split in SPLITS if split in words), None)


def read_file(file: Path) -> list[StoryRecord]:
    """The file's stories, each with the more guarded of its own split and the file's."""
    records = list(_parse(file))
    file_split = split_of_file(file)
    for record in records:
        claims = (record.split, file_split)
        record.split = next((split for split in SPLITS if split in claims), None)
        record.group = record.group or book_of(record)
    return records


def with_companions(file: Path) -> list[Path]:
    """The file, and any that its reader opens beside it."""
    key = mctest.answer_key(file)
    return [file, key] if file.suffix.lower() == ".tsv" and key.is_file() else [file]


def _parse(file: Path) -> Sequence[StoryRecord]:
    if file.suffix.lower().endswith("conll"):
        return litbank.read_litbank(file)
    if file.suffix.lower() == ".tsv":
        return gap.read_gap(file) if gap.is_gap(file) else mctest.read_mctest(file)
    return [record for _, record in read_jsonl(file, StoryRecord)]


def _files(folder: Path, ending: str) -> list[Path]:
    # Not the whole suffix, since OntoNotes' files end in ".v4_gold_conll".
    files = sorted(folder.glob("[!.]*"))
    return [file for file in files if file.suffix.lower().endswith(ending) and file.is_file()]
