"""How a story got into its box: counts and times from the writer's browser, never keystrokes."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

MAX_FIELD_CHARACTERS = 500
UNREADABLE = "unreadable"

Count = Annotated[int, Field(strict=True, ge=0, le=10_000_000)]


class TypingRecord(BaseModel, extra="forbid"):
    """Running totals since the draft began."""

    typed: Count  # characters, by keyboard, IME, dictation or autocorrect
    pasted: Count  # characters pasted or dropped, apart from those moved within the box
    pastes: Count
    deleted: Count  # characters
    seconds: Count  # spent editing, long pauses aside
    left: Count  # times that the page lost the focus


def merged(stored: Mapping[str, int], field: str) -> dict[str, int]:
    """Take in a form's JSON field. Totals only grow, so a late or repeated request does no harm."""
    if not field:
        return dict(stored)
    try:
        sent = TypingRecord.model_validate_json(field[:MAX_FIELD_CHARACTERS]).model_dump()
    except ValidationError:
        sent = {UNREADABLE: 1}
    return {**stored, **{key: max(count, stored.get(key, 0)) for key, count in sent.items()}}
