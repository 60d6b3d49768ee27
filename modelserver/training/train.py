"""One training run, from stories to a stored model."""

import random
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from modelserver.errors import BadInput
from modelserver.network.base import Sizes
from modelserver.network.vocabulary import Vocabulary
from modelserver.progress import Progress
from modelserver.records import StoryRecord
from modelserver.settings import TrainingSettings
from modelserver.tasks.passages import NOBODY, Passage, questions_of, to_passage
from modelserver.tasks.splits import TrainingStories
from modelserver.training.devices import prepare_device
from modelserver.training.guesser import Guesser
from modelserver.training.loop import Epoch, fit, plan
from modelserver.training.runs import WEIGHTS, check_destination, save_run


@dataclass(frozen=True)
class Stage:
    label: str
    train: list[Passage]
    validation: list[Passage]
    span: tuple[float, float]  # the shares of the whole run at which it starts and ends


def train_run(
    stories: TrainingStories, settings: TrainingSettings, out: Path, progress: Progress
) -> dict[str, Any]:
    started = time.monotonic()
    check_destination(out)
    if (out / WEIGHTS).exists():
        progress.announce(0, f"the run in {out} will be replaced once this one is finished")
    device = prepare_device(settings.device)
    pretrain, train = _learnable(stories.pretrain), _learnable(stories.train)
    validation = [to_passage(record) for record in stories.validation]

    torch.manual_seed(settings.seed)
    vocabulary = Vocabulary.from_passages([*pretrain, *train])
    guesser = Guesser.untrained(settings.model, Sizes(), vocabulary, device)
    progress.announce(
        0,
        f"training {settings.model} on {device.type} with {len(train)} stories; "
        f"validating on {len(validation)} ({stories.validation_source})",
    )
    handover = 0.99 * len(pretrain) / (len(pretrain) + len(train))
    if pretrain:
        _run(Stage("pretraining epoch", pretrain, [], (0, handover)), guesser, settings, progress)
    epochs = _run(Stage("epoch", train, validation, (handover, 0.99)), guesser, settings, progress)

    result = {
        "validation": max(epoch.validation or 0.0 for epoch in epochs),
        "validation_source": stories.validation_source,
        "validation_examples": len(questions_of(validation)),
        "train_examples": len(questions_of(train)),
        "pretrain_examples": len(questions_of(pretrain)),
        "model": settings.model,
        "device": device.type,
        "seed": settings.seed,
        "epochs": len(epochs),
        "seconds": time.monotonic() - started,
    }
    history = [asdict(epoch) for epoch in epochs]
    save_run(guesser, out, task=settings.task, training={**result, "history": history})
    progress.announce(1, f"saved the run; validation {result['validation']:.3f}")
    return result


def _learnable(records: Sequence[StoryRecord]) -> list[Passage]:
    """The passages, less the questions whose target the story never names."""
    passages = []
    for passage in map(to_passage, records):
        if questions := [one for one in passage.questions if one.target != NOBODY]:
            passages.append(replace(passage, questions=questions))
    if records and not passages:
        raise BadInput("No story to train on mentions the target of any of its expressions.")
    return passages


def _run(
    stage: Stage, guesser: Guesser, settings: TrainingSettings, progress: Progress
) -> list[Epoch]:
    schedule = plan(stage.train, settings.epochs)
    epochs: list[Epoch] = []
    start, end = stage.span

    def on_step(done: float) -> None:
        status = f"{stage.label} {len(epochs) + 1}/{schedule.epochs}"
        progress.update(start + (end - start) * done, status)

    rng = random.Random(settings.seed)
    for epoch in fit(guesser, stage.train, stage.validation, schedule, rng, on_step):
        epochs.append(epoch)
        status = f"{stage.label} {epoch.number}/{schedule.epochs} loss {epoch.loss:.2f}"
        if epoch.validation is not None:
            status += f" validation {epoch.validation:.3f}"
        progress.announce(start + (end - start) * epoch.number / schedule.epochs, status)
    return epochs
