"""Where a training has got to, in one file from which another process can go on."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
from pydantic import BaseModel, ValidationError
from torch import Tensor

from modelserver.commandline import is_leader
from modelserver.errors import BadInput
from modelserver.training.layout import CHECKPOINT

DEFAULT_SECONDS = 120


class Epoch(BaseModel):
    stage: str
    number: int
    loss: float
    validation: float | None


class Position(BaseModel):
    stage: int = 0
    epoch: int = 0  # finished in this stage
    step: int = 0  # finished in this epoch
    steps: int = 0  # finished in all
    loss: float = 0  # this epoch's sum
    best: float = -1
    improved_at: int = 0
    history: list[Epoch] = []


@dataclass
class State:
    position: Position = field(default_factory=Position)
    tensors: dict[str, dict[str, Tensor]] = field(default_factory=dict)  # by kind, then by name


class Checkpoint:
    def __init__(self, folder: Path, fingerprint: str) -> None:
        """Only a training with the same `fingerprint` goes on from what this one stores."""
        self.file, self.fingerprint = folder / CHECKPOINT, fingerprint
        try:
            self.seconds = float(os.environ.get("EPITHET_CHECKPOINT_SECONDS", DEFAULT_SECONDS))
        except ValueError:
            raise BadInput("EPITHET_CHECKPOINT_SECONDS is not a number.") from None
        self._saved_at = time.monotonic()

    @property
    def is_due(self) -> bool:
        return is_leader() and time.monotonic() - self._saved_at >= self.seconds

    def save(self, state: State) -> None:
        tensors = {
            f"{kind}/{name}": tensor.detach().to("cpu", copy=True).contiguous()
            for kind, named in state.tensors.items()
            for name, tensor in named.items()
        }
        notes = {"fingerprint": self.fingerprint, "position": state.position.model_dump_json()}
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self._draft.write_bytes(safetensors.torch.save(tensors, notes))
        self._draft.replace(self.file)
        self._saved_at = time.monotonic()

    def load(self) -> State | None:
        """None if there is none, or it is damaged or another training's."""
        try:
            with safetensors.safe_open(self.file, "pt") as stored:
                notes = stored.metadata() or {}
                if notes.get("fingerprint") != self.fingerprint:
                    return None
                state = State(Position.model_validate_json(notes["position"]))
                for key, tensor in stored.get_tensors().items():
                    kind, _, name = key.partition("/")
                    state.tensors.setdefault(kind, {})[name] = tensor.clone()
                return state
        except (FileNotFoundError, safetensors.SafetensorError, ValidationError):
            return None

    def remove(self) -> None:
        for file in (self.file, self._draft):
            file.unlink(missing_ok=True)

    @property
    def _draft(self) -> Path:
        return self.file.with_name(f".{CHECKPOINT}")
