"""The training loop that every model shares."""

import copy
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch.nn import functional

from modelserver.analysis.accuracy import accuracy
from modelserver.network.batch import Batch, group_passages
from modelserver.tasks.passages import Passage
from modelserver.training.guesser import Guesser

BATCH_STORIES = 16
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.05
MAX_GRADIENT_NORM = 1.0
WARM_UP_SHARE = 0.03
MAX_EPOCHS = 30
MAX_WORDS_READ = 12_000_000
# Counted in epochs and in steps, since a short epoch says little about a plateau.
PATIENCE_EPOCHS = 6
PATIENCE_STEPS = 500


@dataclass(frozen=True)
class Schedule:
    epochs: int
    stops_early: bool


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    validation: float | None


def plan(passages: Sequence[Passage], epochs: int | None) -> Schedule:
    """The epochs asked for; else as many as a fixed amount of reading allows."""
    if epochs is not None:
        return Schedule(epochs, stops_early=False)
    words = sum(len(passage.story.words) for passage in passages)
    return Schedule(min(MAX_EPOCHS, math.ceil(MAX_WORDS_READ / words)), stops_early=True)


def fit(
    guesser: Guesser,
    train: Sequence[Passage],
    validation: Sequence[Passage],
    schedule: Schedule,
    rng: random.Random,
    on_step: Callable[[float], None],
) -> Iterator[Epoch]:
    """Yield each epoch, and leave the network at its best one (its last, with no validation).

    `on_step` gets the share of the schedule that is done.
    """
    network = guesser.network
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    best_score, best_weights, improved_at = -1.0, None, 0
    for number in range(1, schedule.epochs + 1):
        groups = list(group_passages(rng.sample(train, len(train)), BATCH_STORIES))
        losses = []
        for step, group in enumerate(groups):
            done = (number - 1 + (step + 0.5) / len(groups)) / schedule.epochs
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(done / WARM_UP_SHARE, 1 - done)
            losses.append(_learn(guesser, optimiser, guesser.batch(group)))
            on_step(done)
        score = accuracy(validation, guesser.answer(validation)) if validation else None
        yield Epoch(number, torch.stack(losses).mean().item(), score)
        if score is None:
            continue
        if score > best_score:
            improved_at = number
        if score >= best_score:
            best_score, best_weights = score, copy.deepcopy(network.state_dict())
        patience = max(PATIENCE_EPOCHS, PATIENCE_STEPS / len(groups))
        if schedule.stops_early and number - improved_at >= patience:
            break
    if best_weights is not None:
        network.load_state_dict(best_weights)


def _learn(guesser: Guesser, optimiser: torch.optim.Optimizer, batch: Batch) -> torch.Tensor:
    guesser.network.train()
    output = guesser.network(batch)
    loss = functional.cross_entropy(output.scores, batch.targets)
    optimiser.zero_grad()
    (loss + output.side_loss).backward()
    torch.nn.utils.clip_grad_norm_(guesser.network.parameters(), MAX_GRADIENT_NORM)
    optimiser.step()
    return loss.detach()
