"""Measures all that a run's report shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from modelserver.analysis.accuracy import chance
from modelserver.analysis.amounts import data_curve
from modelserver.analysis.exam import Exam
from modelserver.analysis.intervals import difference, share
from modelserver.analysis.mistakes import browse_errors
from modelserver.analysis.people import people_accuracy
from modelserver.analysis.probe import probe_slots, read_coreference
from modelserver.analysis.slots import entity_map, heat_maps
from modelserver.analysis.subsets import score_subsets
from modelserver.progress import Progress
from modelserver.report.beside import gather_runs, still_missing
from modelserver.report.facts import Run
from modelserver.report.pages import FORMAT
from modelserver.settings import Device, shareable
from modelserver.tasks.passages import NOBODY
from modelserver.training.devices import prepare_device, use_threads
from modelserver.training.guesser import Guesser
from modelserver.training.runs import load_run


def build_report(
    folder: Path,
    data: Path,
    coreference: Path | None,
    beside: Sequence[Path],
    *,
    thorough: bool,
    device: Device,
    progress: Progress,
) -> dict[str, Any]:
    progress.announce(0, "reading the data")
    run, named = Run.read(folder), [Run.read(other) for other in beside]
    exam, people = Exam(data), people_accuracy(data)
    linked = read_coreference(coreference) if coreference else []

    others = gather_runs(run, named, thorough=thorough, device=device, progress=progress)
    scored = []
    for other in others:
        progress.announce(0.8, f"scoring {other.folder}")
        scored.append((other, exam.mark(_load(other, device).answer(exam.passages))))

    progress.announce(0.85, f"scoring {folder}")
    guesser = _load(run, device)
    probabilities = guesser.probabilities(exam.passages)
    hits = exam.mark(int(np.argmax(one)) if len(one) else NOBODY for one in probabilities)
    best = max(exam.shortcuts, key=lambda name: exam.shortcuts[name].sum())

    def rival(its_hits: np.ndarray) -> dict[str, Any]:
        lead = difference(hits, its_hits, exam.stories)
        return {"accuracy": share(its_hits, exam.stories), "lead": lead}

    progress.announce(0.92, "looking into the slots")
    maps = heat_maps(guesser.read, exam, hits)
    probe = None
    if coreference and maps:
        probe = {
            "name": _name(coreference),
            **probe_slots(guesser.read, linked, run.trained_groups),
        }
    curve = [(run, hits), *(pair for pair in scored if run.kind_of(pair[0]) == "amount")]
    # A pretrained encoder makes up for less data with more of the primer and more epochs.
    plans = {(one.training["primer_examples"], one.training["epochs"]) for one, _ in curve}
    return {
        "format": FORMAT,
        "run": _describe_run(run),
        "data": _describe_data(exam, run),
        "history": run.history,
        "accuracy": share(hits, exam.stories),
        "chance": chance(exam.records),
        "shortcuts": {name: rival(its_hits) for name, its_hits in exam.shortcuts.items()},
        "best_shortcut": best,
        "beside": [
            {
                "kind": kind,
                "label": run.label_of(other),
                **_exposure(exam, other),
                **rival(its_hits),
            }
            for other, its_hits in scored
            if (kind := run.kind_of(other)) != "amount"
        ],
        "thorough_would_add": still_missing(run, others),
        "people": people,
        "subsets": score_subsets(exam, hits, exam.shortcuts[best]),
        "amounts": data_curve(
            [(one.training["train_examples"], its_hits) for one, its_hits in curve], exam.stories
        ),
        "less_data_had_help": guesser.network.recipe.is_pretrained and len(plans) > 1,
        "has_slots": bool(maps),
        "probe": probe,
        "heat_maps": maps,
        "entities": entity_map(guesser.read, exam) if maps else None,
        "errors": browse_errors(exam, hits, probabilities),
        "marks": exam.marks_by_story(hits),
    }


def _load(run: Run, device: Device) -> Guesser:
    guesser = load_run(run.folder, prepare_device(device))
    use_threads(many=guesser.network.recipe.is_pretrained)
    return guesser


def _describe_run(run: Run) -> dict[str, Any]:
    fields = "code_version", "weights_sha256", "data_sha256", "training"
    facts = {field: getattr(run, field) for field in fields}
    return {"name": _name(run.folder), "settings": shareable(run.settings), **facts}


def _describe_data(exam: Exam, run: Run) -> dict[str, Any]:
    return {
        "name": _name(exam.path),
        "split": exam.split,
        "stories": len(exam.records),
        "examples": len(exam.items),
        "origins": sorted({record.origin for record in exam.records if record.origin}),
        "fingerprint": exam.fingerprint(),
        **_exposure(exam, run),
    }


def _exposure(exam: Exam, run: Run) -> dict[str, bool]:
    """Whether training read a file that is scored here."""
    read = not run.ever_read.isdisjoint(exam.checksums)
    splits = {record.split for record in exam.records}
    return {
        "trained_on": read and bool(splits & {"train", None}),
        "validated_on": read and "validation" in splits,
    }


def _name(path: Path) -> str:
    return path.resolve().name
