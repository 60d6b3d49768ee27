"""The choices a training run offers. Free of PyTorch, so that forms and commands can list them."""

from dataclasses import dataclass
from enum import StrEnum

from modelserver.errors import BadInput

MODELS = {
    "library": "One slot for each name, filled through a learned gate and routing.",
    "amore": "The entity library exactly as proposed, equations 1 to 9.",
}
DEFAULT_MODEL = "library"
ENCODERS = {
    "small": "A pretrained encoder of about 100 million weights.",
    "large": "A larger one: more accurate, and several times as slow.",
    "none": "An LSTM that learns its words from the training data alone.",
}
ABLATIONS = {
    "slots": "A description is matched with the names' own places in the story.",
    "routing": "Each word goes to the last name before it.",
    "primer": "No pretraining on the model-written stories that come with Epithet.",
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
    epochs: int | None = None  # None: chosen by the size of the data, with early stopping
    seed: int = 0
    device: Device = Device.AUTO

    def __post_init__(self) -> None:
        require_task(self.task)
        if self.model not in MODELS:
            raise BadInput(f"There is no model {self.model!r}; choose from: {', '.join(MODELS)}.")


def require_task(task: str) -> None:
    if task not in TASKS:
        raise BadInput(f"The task {task!r} is not available; choose from: {', '.join(TASKS)}.")
