"""The network that a training starts with."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from modelserver.errors import BadInput
from modelserver.network.vocabulary import SPECIAL_WORDS, Vocabulary
from modelserver.settings import DEFAULT_ENCODER, DEFAULT_MODEL, TrainingSettings
from modelserver.tasks.passages import Passage
from modelserver.training.config import read_config
from modelserver.training.devices import encoder_dtype
from modelserver.training.guesser import Design, Guesser
from modelserver.training.runs import load_run


def inherit(settings: TrainingSettings) -> TrainingSettings:
    """A run that goes on from another has that one's network."""
    if not settings.start_from:
        return settings
    earlier = read_config(Path(settings.start_from)).settings
    conflicts = {
        "--model": settings.model not in (DEFAULT_MODEL, earlier.model),
        "--encoder": settings.encoder not in (DEFAULT_ENCODER, earlier.encoder),
        "--without": not set(settings.without) <= {*earlier.without, "primer"},
    }
    if options := [option for option, conflict in conflicts.items() if conflict]:
        raise BadInput(f"--start-from takes that run's network; leave out {' and '.join(options)}.")
    return replace(settings, model=earlier.model, encoder=earlier.encoder, without=earlier.without)


def first_guesser(
    settings: TrainingSettings, passages: Sequence[Passage], device: torch.device
) -> Guesser:
    torch.manual_seed(settings.seed)
    if settings.start_from:
        return load_run(Path(settings.start_from), device)
    reader, words = None, SPECIAL_WORDS
    if settings.model == DEFAULT_MODEL and settings.encoder != "none":
        from modelserver.network.pretrained.loading import load_encoder
        from modelserver.network.pretrained.reader import PretrainedReader

        reader = PretrainedReader(load_encoder(settings.encoder, encoder_dtype(device)))
    else:
        words = Vocabulary.from_passages(passages).words
    design = Design(model=settings.model, without=list(settings.without), vocabulary=words)
    guesser = Guesser.untrained(design, device, reader)
    guesser.network.prime(guesser.vocabulary, settings.encoder)
    return guesser


def digest_of(network: torch.nn.Module) -> str:
    """A name on the Hub, or a folder, may come to hold other weights."""
    digest = hashlib.sha256()
    for weight in network.state_dict().values():
        digest.update(weight.cpu().flatten().view(torch.uint8).numpy())
    return digest.hexdigest()
