"""How well people guessed, as a release's manifest tells it."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, NonNegativeInt, PositiveInt, ValidationError, model_validator

from modelserver.analysis.intervals import wilson
from modelserver.errors import BadInput
from modelserver.jsonl import explain

MANIFEST = "release.json"
MODES = ("sample", "live", "replay", "hidden")


class Guesses(BaseModel):
    guesses: PositiveInt
    right: NonNegativeInt

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.right > self.guesses:
            raise ValueError("more guesses are right than were made")
        return self


class Manifest(BaseModel):
    accuracy: dict[str, Guesses] = {}


def people_accuracy(path: Path) -> dict[str, Any]:
    """By mode, over the whole study; empty unless the path is a release or lies in one."""
    folder = (path if path.is_dir() else path.parent).resolve()
    file = (folder.parent if folder.name == "data" else folder) / MANIFEST
    in_release = path.is_dir() or folder.name == "data"
    if not (in_release and file.is_file()):
        return {}
    try:
        counts = Manifest.model_validate_json(file.read_bytes()).accuracy
    except ValidationError as error:
        raise BadInput(f"{file} is not a release's manifest: {explain(error)}") from None
    return {
        mode: {"guesses": row.guesses, "accuracy": wilson(row.right, row.guesses)}
        for mode in MODES
        if (row := counts.get(mode))
    }
