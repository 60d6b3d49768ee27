"""Reads JSON Lines files into validated objects."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from modelserver.errors import BadInput

MAX_FILE_BYTES = 2**30

Line = TypeVar("Line", bound=BaseModel)


def read_jsonl(path: Path, shape: type[Line]) -> Iterator[tuple[int, Line]]:
    """Yield each line that is not blank, with its number."""
    # Not splitlines(): U+2028 and its like may stand unescaped inside a JSON string.
    for number, line in enumerate(io.StringIO(_read_text(path), newline=None), start=1):
        if line.strip():
            try:
                yield number, shape.model_validate_json(line.strip())
            except ValidationError as error:
                raise BadInput(f"{path}, line {number}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] in ("json_invalid", "model_type") and not first["loc"]:
        return f"expected one JSON object on each line ({first['msg']})"
    field = ".".join(map(str, first["loc"]))
    cause = first["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInput(f"{path} is over the limit of 1 GiB; split it.")
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {number}: not Unicode text; save it as UTF-8.") from None
