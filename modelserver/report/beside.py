"""The runs that a report shows beside its own: those named, and those that it trains itself."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from modelserver.checksums import sha256_of
from modelserver.errors import BadInput
from modelserver.progress import Progress
from modelserver.report.facts import Run, effective
from modelserver.settings import ABLATIONS, DEFAULT_MODEL, MODELS, Device, TrainingSettings
from modelserver.tasks.splits import read_for_training
from modelserver.training.layout import CONFIG
from modelserver.training.provenance import code_version
from modelserver.training.train import train_run

FOLDER = "beside"
SHARES = (0.5, 0.25, 0.125)
MIN_EXPRESSIONS = 8
NEED_AN_ENCODER = ("amore-vectors", "without-primer", "encoder-none")
# So small a network, on so few expressions, trains in seconds.
QUICK_MODEL, QUICK_EXPRESSIONS = "description-only", 2_000
TRAINING_SPAN = 0.8  # of the report's progress


def variants(run: Run) -> dict[str, dict[str, Any]]:
    """The settings that a thorough report changes, by the name of the folder that gets the run."""
    own = run.settings
    planned: dict[str, dict[str, Any]] = {
        model: {"model": model, "encoder": run.encoder, "without": [], "start_from": None}
        for model in MODELS
        if model != own["model"]
    }
    if own["model"] == DEFAULT_MODEL and not own["start_from"]:
        for part in (part for part in ABLATIONS if part not in own["without"]):
            planned[f"without-{part}"] = {"without": sorted([*own["without"], part])}
        planned["encoder-none"] = {"encoder": "none"}
    if run.encoder == "none":
        planned = {name: one for name, one in planned.items() if name not in NEED_AN_ENCODER}
    for share in SHARES:
        if share * run.training["train_examples"] >= MIN_EXPRESSIONS:
            planned[f"share-{share}"] = {"share": share * own["share"]}
    return planned


def gather_runs(
    run: Run, named: Sequence[Run], *, thorough: bool, device: Device, progress: Progress
) -> list[Run]:
    others = {one.folder.resolve(): one for one in named}
    others.pop(run.folder.resolve(), None)
    wanted, versions = {}, (run.code_version, code_version())
    for name, changes in variants(run).items():
        folder = run.folder / FOLDER / name
        if _has(run, changes, others.values()):
            continue
        # One that an earlier run in this folder left has other settings, data or code.
        kept = Run.read(folder) if (folder / CONFIG).is_file() else None
        if kept and kept.code_version in versions and _has(run, changes, [kept]):
            others[folder.resolve()] = kept
        elif thorough or (name == QUICK_MODEL and _is_quick(run)):
            wanted[folder] = changes
    if wanted and (changed := _changed_file(run)):
        if thorough:
            raise BadInput(
                f"--thorough trains on the run's own data, but {changed} is not as it was."
            )
        wanted = {}
    for number, (folder, changes) in enumerate(wanted.items()):
        settings = _settings(run.settings | changes, device)
        stories = read_for_training(run.data, run.pretrain, seed=settings.seed)
        train_run(stories, settings, folder, _Part(progress, folder.name, number, len(wanted)))
        others[folder.resolve()] = Run.read(folder)
    return list(others.values())


def still_missing(run: Run, others: Sequence[Run]) -> list[str]:
    """The rows that a thorough report would add to the table of accuracies."""
    return [
        name.replace("without-", "without ").replace("encoder-", "encoder ")
        for name, changes in variants(run).items()
        if "share" not in changes and not _has(run, changes, others)
    ]


def _has(run: Run, changes: dict[str, Any], others: Iterable[Run]) -> bool:
    wanted = effective(run.settings | changes)
    return any(one.settings == wanted and one.data_sha256 == run.data_sha256 for one in others)


def _is_quick(run: Run) -> bool:
    return run.training["train_examples"] + run.training["pretrain_examples"] <= QUICK_EXPRESSIONS


def _changed_file(run: Run) -> str | None:
    for file, checksum in run.checksums.items():
        if not Path(file).is_file() or sha256_of(Path(file)) != checksum:
            return file
    return None


def _settings(stored: dict[str, Any], device: Device) -> TrainingSettings:
    return TypeAdapter(TrainingSettings).validate_python(stored | {"device": device})


class _Part(Progress):
    """Shows one training's progress as its part of the report's."""

    def __init__(self, whole: Progress, name: str, number: int, count: int) -> None:
        self.whole, self.name, self.number, self.count = whole, name, number, count

    def update(self, share: float, status: str) -> None:
        self.whole.update(*self._overall(share, status))

    def announce(self, share: float, status: str) -> None:
        self.whole.announce(*self._overall(share, status))

    def _overall(self, share: float, status: str) -> tuple[float, str]:
        done = TRAINING_SPAN * (self.number + share) / self.count
        return done, f"{self.name} ({self.number + 1} of {self.count}): {status}"
