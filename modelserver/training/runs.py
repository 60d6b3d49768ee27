"""A run on disk: config.json and weights.safetensors."""

import hashlib
import tempfile
from pathlib import Path
from typing import Any, Literal

import safetensors.torch
import torch
from pydantic import BaseModel, ValidationError

from modelserver.errors import BadInput
from modelserver.jsonl import explain
from modelserver.network.base import Sizes
from modelserver.network.vocabulary import Vocabulary
from modelserver.settings import MODELS
from modelserver.training.guesser import Guesser

CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
FORMAT_VERSION = 1


class RunHeader(BaseModel):
    """The part of the config that every format version has."""

    format: Literal["epithet-run"]
    format_version: int


class RunConfig(RunHeader):
    task: str
    model: str
    sizes: Sizes
    weights_sha256: str
    training: dict[str, Any]
    vocabulary: list[str]


def check_destination(folder: Path) -> None:
    """Fail before training, not after, if saving would fail or destroy somebody else's file."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file; --out takes a folder.")
    if (folder / CONFIG).exists() or (folder / WEIGHTS).exists():
        try:
            RunHeader.model_validate_json((folder / CONFIG).read_bytes())
        except (OSError, ValidationError):
            raise BadInput(
                f"{folder} holds a {CONFIG} or {WEIGHTS} that is not a run's; choose another --out."
            ) from None
    nearest = next(path for path in [folder, *folder.absolute().parents] if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None


def save_run(guesser: Guesser, folder: Path, *, task: str, training: dict[str, Any]) -> None:
    """Write the run, in place of an earlier one, and leave the folder's other files alone."""
    # Copies, since on a GPU an LSTM's weights share one buffer, which safetensors refuses.
    state = guesser.network.state_dict()
    weights = safetensors.torch.save({key: state[key].to("cpu", copy=True) for key in state})
    config = RunConfig(
        format="epithet-run",
        format_version=FORMAT_VERSION,
        task=task,
        model=guesser.model,
        sizes=guesser.sizes,
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        training=training,
        vocabulary=guesser.vocabulary.words,
    )
    exists = folder.exists()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".", dir=folder if exists else folder.parent
    ) as scratch:
        draft = Path(scratch, "run")
        draft.mkdir()
        (draft / CONFIG).write_text(config.model_dump_json(indent=1), encoding="utf-8")
        (draft / WEIGHTS).write_bytes(weights)
        if exists:
            for name in (CONFIG, WEIGHTS):
                (draft / name).replace(folder / name)
        else:
            draft.rename(folder)


def load_run(folder: Path, device: torch.device) -> Guesser:
    config = _read_config(folder)
    weights = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(weights).hexdigest() != config.weights_sha256:
        raise BadInput(f"{folder / WEIGHTS} is damaged, or belongs to another run.")
    guesser = Guesser.untrained(config.model, config.sizes, Vocabulary(config.vocabulary), device)
    try:
        guesser.network.load_state_dict(safetensors.torch.load(weights))
    except (RuntimeError, safetensors.SafetensorError):
        raise BadInput(f"{folder}: the weights do not fit the network in {CONFIG}.") from None
    return guesser


def _read_config(folder: Path) -> RunConfig:
    if not ((folder / CONFIG).is_file() and (folder / WEIGHTS).is_file()):
        raise BadInput(f"{folder} is not a run, which is a folder with {CONFIG} and {WEIGHTS}.")
    content = (folder / CONFIG).read_bytes()
    try:
        version = RunHeader.model_validate_json(content).format_version
        if version != FORMAT_VERSION:
            raise BadInput(f"{folder} has run format {version}; this code reads {FORMAT_VERSION}.")
        config = RunConfig.model_validate_json(content)
    except ValidationError as error:
        raise BadInput(f"{folder / CONFIG} is not a run's config: {explain(error)}") from None
    if config.model not in MODELS:
        raise BadInput(f"{folder} holds the unknown model {config.model!r}.")
    return config
