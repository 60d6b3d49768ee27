"""Reads a corpus's file line by line, so that an error can say where it is."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from modelserver.errors import BadInput
from modelserver.jsonl import MAX_FILE_BYTES, explain


def numbered_lines(file: Path) -> list[tuple[int, str]]:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{file} is over the limit of 1 GiB; split it.")
    try:
        return list(enumerate(file.read_text("utf-8-sig").split("\n"), start=1))
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not Unicode text; save it as UTF-8.") from None


def numbered_rows(file: Path) -> list[tuple[int, list[str]]]:
    """The cells of each tab-separated line that is not blank."""
    lines = [(number, line.rstrip()) for number, line in numbered_lines(file) if line.strip()]
    return [(number, list(map(_unquoted, line.split("\t")))) for number, line in lines]


def _unquoted(cell: str) -> str:
    # Not the csv module: the originals quote no cell, yet a story may open with a quotation mark.
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


@contextmanager
def blaming(file: Path, line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise BadInput(f"{file}, line {line}: {cause}") from None
