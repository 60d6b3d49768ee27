"""Reads a corpus's file line by line, so that an error can say where it is."""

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


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


@contextmanager
def blaming(file: Path, line: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise BadInput(f"{file}, line {line}: {cause}") from None
