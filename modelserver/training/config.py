"""A run's config.json."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from modelserver.errors import BadInput
from modelserver.jsonl import explain
from modelserver.settings import TrainingSettings
from modelserver.training.guesser import Design
from modelserver.training.layout import CHECKPOINT, CONFIG
from modelserver.training.provenance import Sources

FORMAT_VERSION = 2


class RunHeader(BaseModel):
    """The part of the config that every format version has."""

    format: Literal["epithet-run"]
    format_version: int


class Ancestor(BaseModel):
    """A run that this one went on from."""

    weights_sha256: str
    training: dict[str, Any]
    files: dict[str, str]


class RunConfig(RunHeader):
    has_encoder: bool
    weights_sha256: str
    start_sha256: str  # of the weights before training, and so of the encoder that was loaded
    settings: TrainingSettings
    code_version: str
    libraries: dict[str, str]
    data: Sources
    trained_groups: list[str]
    training: dict[str, Any]
    ancestors: list[Ancestor]  # the earliest first
    design: Design

    def lineage(self) -> list[Ancestor]:
        """All the trainings behind its weights, its own included."""
        own = Ancestor(
            weights_sha256=self.weights_sha256, training=self.training, files=self.data.files
        )
        return [*self.ancestors, own]


def read_config(folder: Path) -> RunConfig:
    if not (folder / CONFIG).is_file():
        if (folder / CHECKPOINT).is_file():
            raise BadInput(f"{folder} is not finished; run its `train` command again to resume.")
        raise BadInput(f"{folder} is not a run, which is a folder that `train` has finished.")
    content = (folder / CONFIG).read_bytes()
    try:
        version = RunHeader.model_validate_json(content).format_version
        if version != FORMAT_VERSION:
            raise BadInput(f"{folder} has run format {version}; this code reads {FORMAT_VERSION}.")
        return RunConfig.model_validate_json(content)
    except ValidationError as error:
        raise BadInput(f"{folder / CONFIG} is not a run's config: {explain(error)}") from None
