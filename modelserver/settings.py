"""The choices a training run offers. Free of PyTorch, so that forms and commands can list them."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from modelserver.errors import BadInput

MODELS = {
    "library": "One slot for each name, filled through a learned gate and routing.",
    "amore": "The entity library exactly as proposed, equations 1 to 9.",
    "amore-np": "The same, with INSERT only at noun phrases.",
    "amore-vectors": "The same, starting from the encoder's word vectors.",
    "lstm": "Baseline: an LSTM with no other memory.",
    "memnet": "Baseline: an end-to-end memory network.",
    "entnet": "Baseline: a recurrent entity network.",
    "description-only": "Baseline: guesses without reading the story.",
}
DEFAULT_MODEL = "library"
ENCODERS = {
    "small": "The first 9 layers of DeBERTa v3 base.",
    "large": "The first 18 layers of DeBERTa v3 large: more accurate, and several times as slow.",
    "none": "An LSTM that learns its words from the training data alone.",
}
DEFAULT_ENCODER = "small"
ENCODER_MODELS = {
    "small": "cross-encoder/nli-deberta-v3-base",
    "large": "cross-encoder/nli-deberta-v3-large",
}
ABLATIONS = {
    "slots": "A description is matched with the names' own places in the story.",
    "routing": "Each word goes to the last name before it.",
    "separate-words": "A slot holds the mean of its words, as one vector.",
    "primer": "No training on the model-written stories that come with Epithet.",
}
TASKS = {"ann": "Which named character of a story does a description pick out?"}
MAX_SEED = 2**63 - 1


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


@dataclass(frozen=True)
class TrainingSettings:
    task: str = "ann"
    model: str = DEFAULT_MODEL
    encoder: str = DEFAULT_ENCODER  # one of ENCODERS, a name on the Hugging Face Hub, or a folder
    without: tuple[str, ...] = ()
    share: float = 1.0
    start_from: str | None = None
    epochs: int | None = None  # None: chosen by the size of the data
    batch: int | None = None  # stories in one step of one process; None: the network's own choice
    seed: int = 0
    device: Device = Device.AUTO

    def __post_init__(self) -> None:
        require_task(self.task)
        if self.model not in MODELS:
            raise BadInput(f"There is no model {self.model!r}; choose from: {', '.join(MODELS)}.")
        if self.encoder != (meant := self.encoder.strip().lower()) and meant in ENCODERS:
            raise BadInput(f"There is no encoder {self.encoder!r}; did you mean `{meant}`?")
        for part in self.without:
            if part not in ABLATIONS:
                raise BadInput(f"--without takes one of: {', '.join(ABLATIONS)}; not {part!r}.")
            if self.model != DEFAULT_MODEL:
                raise BadInput(f"--without is for the model {DEFAULT_MODEL!r}, not {self.model!r}.")
        if not 0 < self.share <= 1:
            raise BadInput(f"--share takes a number above 0 and up to 1, not {self.share}.")


def shareable(settings: dict[str, Any]) -> dict[str, Any]:
    """With folders' names in place of their paths, since reports and cards are passed around."""
    return {
        key: Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value
        for key, value in settings.items()
    }


def require_task(task: str) -> None:
    if task not in TASKS:
        raise BadInput(f"The task {task!r} is not available; choose from: {', '.join(TASKS)}.")
