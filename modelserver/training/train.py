"""One training run, from stories to a stored model."""

import hashlib
import json
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from modelserver.commandline import is_leader, say
from modelserver.network.base import Recipe
from modelserver.progress import Progress
from modelserver.settings import DEFAULT_MODEL, TrainingSettings
from modelserver.tasks.passages import questions_of, to_passage
from modelserver.tasks.splits import TrainingStories
from modelserver.training import plan
from modelserver.training.checkpoint import Checkpoint
from modelserver.training.config import read_config
from modelserver.training.devices import encoder_dtype, enough_memory, prepare_device, use_threads
from modelserver.training.layout import WEIGHTS
from modelserver.training.loop import Trainer, validate
from modelserver.training.provenance import Sources, code_version, library_versions
from modelserver.training.runs import check_destination, save_run
from modelserver.training.start import digest_of, first_guesser, inherit
from modelserver.training.team import Team, join_team

# How much a pretrained encoder reads by default, against a CPU that computes in 16 bits.
GPU_PACE, FLOAT32_PACE = 50, 0.5


def train_run(
    stories: TrainingStories, settings: TrainingSettings, out: Path, progress: Progress
) -> dict[str, Any]:
    check_destination(out)
    if (out / WEIGHTS).exists():
        progress.announce(0, f"the run in {out} will be replaced once this one is finished")
    with enough_memory(), join_team(prepare_device(settings.device)) as team:
        return _train(stories, inherit(settings), out, progress, team)


def _train(
    stories: TrainingStories, settings: TrainingSettings, out: Path, progress: Progress, team: Team
) -> dict[str, Any]:
    started, seed, links = time.monotonic(), settings.seed, settings.model == DEFAULT_MODEL
    pretrain = plan.learnable(stories.pretrain, links=links)
    train = plan.take_share(plan.learnable(stories.train, links=links), settings.share, seed)
    validation = [to_passage(record) for record in stories.validation]

    progress.update(0, "preparing the network")
    guesser = first_guesser(settings, [*pretrain, *train], team.device)
    guesser.network.begin()
    start = digest_of(guesser.network)
    recipe = _recipe(guesser.network.recipe, settings, team.device)
    use_threads(many=recipe.is_pretrained)
    has_primer = recipe.is_pretrained and not (settings.start_from or "primer" in settings.without)
    primer = plan.draw_primer(train, recipe, seed) if has_primer else []
    stages = [plan.plan_pretraining(pretrain, recipe, settings.epochs, seed)] if pretrain else []
    stages.append(plan.plan_training(train, primer, validation, recipe, settings.epochs))
    progress.announce(
        0,
        f"training {settings.model} on {team.device.type} with {len(train)} stories"
        + (f" and {len(primer)} of the primer" if primer else "")
        + f"; validating on {len(validation)} ({stories.validation_source})",
    )

    sources, code = Sources.of(stories), code_version()
    earlier = read_config(Path(settings.start_from)) if settings.start_from else None
    same = [asdict(replace(settings, start_from=None)), [*sources.files.values()], code, team.size]
    same += [asdict(recipe), start]
    checkpoint = Checkpoint(out, hashlib.sha256(json.dumps(same).encode()).hexdigest())
    try:
        history = Trainer(guesser, recipe, seed, team, checkpoint, progress).run(stages)
    except KeyboardInterrupt:
        has_one = checkpoint.file.exists()
        say("Stopped. The same command resumes." if has_one else "Stopped before any checkpoint.")
        raise
    guesser.network.finish()

    result = {
        "validation": validate(guesser, validation, team),
        "validation_source": stories.validation_source,
        "validation_examples": len(questions_of(validation)),
        "train_examples": len(questions_of(train)),
        "pretrain_examples": len(questions_of(stages[0].epochs[0])) if pretrain else 0,
        "pretrain_stories": len(stages[0].epochs[0]) if pretrain else 0,
        "pretrain_left_out": stories.pretrain_left_out,
        "primer_examples": len(questions_of(primer)),
        "model": settings.model,
        "device": team.device.type,
        "processes": team.size,
        "seed": seed,
        "epochs": history[-1].number,
        "seconds": time.monotonic() - started,
    }
    if is_leader():
        save_run(
            guesser,
            out,
            settings=settings,
            code_version=code,
            start_sha256=start,
            ancestors=earlier.lineage() if earlier else [],
            libraries=library_versions(),
            data=sources,
            trained_groups=sorted({*stories.groups, *(earlier.trained_groups if earlier else ())}),
            training={**result, "history": [epoch.model_dump() for epoch in history]},
        )
        checkpoint.remove()
    progress.announce(1, f"saved the run; validation {result['validation']:.3f}")
    return result | {"settings": json.loads(json.dumps(asdict(settings))), "code_version": code}


def _recipe(own: Recipe, settings: TrainingSettings, device: torch.device) -> Recipe:
    pace = 1.0
    if own.is_pretrained and device.type == "cuda":
        pace = GPU_PACE
    elif own.is_pretrained and encoder_dtype(device) == torch.float32:
        pace = FLOAT32_PACE
    batch = settings.batch or own.batch_stories
    return replace(own, batch_stories=batch, max_words=round(pace * own.max_words))
