"""A run on disk: its config, weights and card, and the outline of its encoder."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from pydantic import ValidationError

from modelserver.checksums import sha256_of
from modelserver.errors import BadInput
from modelserver.training.card import HEADING, write_card
from modelserver.training.config import FORMAT_VERSION, RunConfig, RunHeader, read_config
from modelserver.training.devices import encoder_dtype
from modelserver.training.guesser import Guesser
from modelserver.training.layout import CARD, CONFIG, ENCODER, WEIGHTS

PARTS = (ENCODER, CARD, WEIGHTS, CONFIG)


def check_destination(folder: Path) -> None:
    """Fail before training, not after, if saving would fail or destroy somebody else's file."""
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file; --out takes a folder.")
    for name in PARTS:
        if (folder / name).exists() and not _is_runs(folder, name):
            raise BadInput(f"{folder / name} exists and is not a run's; choose another --out.")
    nearest = next(path for path in [folder, *folder.absolute().parents] if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise BadInput(f"Cannot write to {folder}: {error.strerror}.") from None


def _is_runs(folder: Path, name: str) -> bool:
    try:
        RunHeader.model_validate_json((folder / CONFIG).read_bytes())
        return name != CARD or (folder / CARD).read_bytes().startswith(HEADING.encode())
    except (OSError, ValidationError):
        return False


def save_run(guesser: Guesser, folder: Path, **facts: Any) -> None:
    """Write the run, in place of an earlier one, and leave the folder's other files alone."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as scratch:
        draft = Path(scratch)
        # Copies, since on a GPU an LSTM's weights share one buffer, which safetensors refuses.
        state = guesser.network.state_dict()
        weights = {key: state[key].to("cpu", copy=True).contiguous() for key in state}
        (draft / WEIGHTS).write_bytes(safetensors.torch.save(weights))
        if has_encoder := guesser.network.recipe.is_pretrained:
            reader: Any = guesser.network.reader
            reader.pretrained.save_outline(draft / ENCODER)
        config = RunConfig(
            format="epithet-run",
            format_version=FORMAT_VERSION,
            has_encoder=has_encoder,
            weights_sha256=sha256_of(draft / WEIGHTS),
            design=guesser.design,
            **facts,
        )
        (draft / CONFIG).write_text(config.model_dump_json(indent=1), encoding="utf-8")
        (draft / CARD).write_text(write_card(config), encoding="utf-8")
        shutil.rmtree(folder / ENCODER, ignore_errors=True)
        # The config first: should this stop halfway, the rest is still known to be a run's.
        for name in reversed(PARTS):
            if (draft / name).exists():
                (draft / name).replace(folder / name)


def load_run(folder: Path, device: torch.device) -> Guesser:
    config = read_config(folder)
    if not (folder / WEIGHTS).is_file() or sha256_of(folder / WEIGHTS) != config.weights_sha256:
        raise BadInput(f"{folder / WEIGHTS} is missing or damaged, or belongs to another run.")
    reader = None
    if config.has_encoder:
        from modelserver.network.pretrained.loading import load_outline
        from modelserver.network.pretrained.reader import PretrainedReader

        reader = PretrainedReader(load_outline(folder / ENCODER, encoder_dtype(device)))
    guesser = Guesser.untrained(config.design, device, reader)
    try:
        guesser.network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    except (RuntimeError, safetensors.SafetensorError):
        raise BadInput(f"{folder}: the weights do not fit the network in {CONFIG}.") from None
    return guesser
