"""The training loop that every model shares.

Each step's batch and random numbers follow from the seed and the step's place alone, so a training
that goes on from a checkpoint ends as it would have: on a CPU exactly, on a GPU but for rounding.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from modelserver.errors import BadInput
from modelserver.network.base import Recipe
from modelserver.network.batch import Batch
from modelserver.progress import Progress
from modelserver.tasks.passages import NOBODY, Passage, questions_of
from modelserver.training.checkpoint import Checkpoint, Epoch, Position, State
from modelserver.training.guesser import Guesser
from modelserver.training.plan import Stage, draw_batches
from modelserver.training.team import Team

MAX_GRADIENT_NORM = 1.0
WARM_UP_SHARE = 0.04
# Counted in epochs and in steps, since a short epoch says little about a plateau.
PATIENCE_EPOCHS = 6
PATIENCE_STEPS = 500
OPTIMISER_STATE = ("step", "exp_avg", "exp_avg_sq")


def learn(network: nn.Module, optimiser: torch.optim.Optimizer, batch: Batch) -> Tensor:
    output = network.train()(batch)
    loss = functional.cross_entropy(output.scores, batch.targets, reduction="sum")
    loss = loss / max(1, len(batch.targets))
    optimiser.zero_grad()
    (loss + output.side_loss).backward()
    nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], MAX_GRADIENT_NORM)
    optimiser.step()
    return (loss if len(batch.targets) else output.side_loss).detach()


def validate(guesser: Guesser, passages: Sequence[Passage], team: Team) -> float:
    own = passages[team.rank :: team.size]
    pairs = zip(questions_of(own), guesser.answer(own), strict=True)
    right = sum(answer == question.target != NOBODY for question, answer in pairs)
    return team.total(right) / len(questions_of(passages))


@dataclass
class Trainer:
    guesser: Guesser
    recipe: Recipe
    seed: int
    team: Team
    checkpoint: Checkpoint
    progress: Progress
    span: list[float] = field(init=False)  # where the stage starts and ends in the progress

    def run(self, stages: Sequence[Stage]) -> list[Epoch]:
        network = self.guesser.network
        self.learner = self.team.share(network)
        self.weights = {name: one for name, one in network.named_parameters() if one.requires_grad}
        state = self.checkpoint.load()
        if state:
            self.progress.announce(0, f"resuming from step {state.position.steps}")
        elif self.checkpoint.file.exists():
            self.progress.announce(0, "starting anew: the checkpoint is not of this training")
        state = state or State()
        words = [stage.words for stage in stages]
        for number in range(state.position.stage, len(stages)):
            self.span = [0.99 * sum(words[:end]) / sum(words) for end in (number, number + 1)]
            self._restore(state)
            self._fit(stages[number])
            state = State(Position(stage=number + 1, steps=self.at.steps, history=self.at.history))
        return state.position.history

    def _fit(self, stage: Stage) -> None:
        at = self.at
        while at.epoch < len(stage.epochs):
            steps = self._run_epoch(stage)
            self._close_epoch(stage, steps)
            patience = max(PATIENCE_EPOCHS, PATIENCE_STEPS / steps)
            if stage.stops_early and at.epoch - at.improved_at >= patience:
                break
        self.guesser.network.load_state_dict(self.best, strict=False)

    def _run_epoch(self, stage: Stage) -> int:
        at, team, epochs = self.at, self.team, len(stage.epochs)
        seed = f"{self.seed} {at.stage} {at.epoch}"
        batches = draw_batches(stage.epochs[at.epoch], self.recipe.batch_stories, seed)
        steps = math.ceil(len(batches) / team.size)
        while at.step < steps:
            done = (at.epoch + (at.step + 0.5) / steps) / epochs
            rate = self.recipe.learning_rate * min(done / WARM_UP_SHARE, 1 - done)
            self.optimiser.param_groups[0]["lr"] = rate
            turn = at.step * team.size + team.rank
            torch.manual_seed(random.Random(f"{seed} {turn}").getrandbits(63))
            batch = self.guesser.batch(batches[turn % len(batches)])
            at.loss += learn(self.learner, self.optimiser, batch).item()
            if not math.isfinite(at.loss):
                raise BadInput(f"The loss is no number at step {at.steps}. Try another --seed.")
            at.step, at.steps = at.step + 1, at.steps + 1
            self.progress.update(self._share(done), _name(stage, at.epoch + 1))
            if self.checkpoint.is_due:
                self.checkpoint.save(self._state())
        return steps

    def _close_epoch(self, stage: Stage, steps: int) -> None:
        at = self.at
        score = validate(self.guesser, stage.validation, self.team) if stage.validation else None
        epoch = Epoch(
            stage=stage.label, number=at.epoch + 1, loss=at.loss / steps, validation=score
        )
        at.history.append(epoch)
        at.epoch, at.step, at.loss = epoch.number, 0, 0
        if stage.keeps_best and score is not None and score >= at.best:
            at.improved_at = at.epoch if score > at.best else at.improved_at
            at.best = score
            self.best = {name: one.detach().clone() for name, one in self.weights.items()}
        status = f"{_name(stage, at.epoch)} loss {epoch.loss:.2f}"
        status += "" if score is None else f" validation {score:.3f}"
        self.progress.announce(self._share(at.epoch / len(stage.epochs)), status)

    def _share(self, done: float) -> float:
        start, end = self.span
        return start + (end - start) * done

    def _state(self) -> State:
        tensors: dict[str, dict[str, Tensor]] = {"weights": {**self.weights}, "best": self.best}
        known = self.optimiser.state
        for kind in OPTIMISER_STATE:
            tensors[kind] = {
                name: known[one][kind] for name, one in self.weights.items() if known.get(one)
            }
        return State(self.at, tensors)

    def _restore(self, state: State) -> None:
        """Also starts a stage, from a state without tensors."""
        self.at, tensors = state.position, state.tensors
        self.best = tensors.get("best", {})
        self.guesser.network.load_state_dict(tensors.get("weights", {}), strict=False)
        self.optimiser = torch.optim.AdamW(
            self.weights.values(), weight_decay=self.recipe.weight_decay, fused=True
        )
        for name in tensors.get("step", {}):
            self.optimiser.state[self.weights[name]] = {
                kind: tensors[kind][name].to(self.team.device) for kind in OPTIMISER_STATE
            }


def _name(stage: Stage, epoch: int) -> str:
    return f"{stage.label} epoch {epoch}/{len(stage.epochs)}".removeprefix("training ")
