"""Scores a stored run beside the shortcuts."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modelserver.analysis.accuracy import accuracy, chance
from modelserver.analysis.baselines import score_baselines
from modelserver.records import StoryRecord
from modelserver.settings import Device
from modelserver.tasks.passages import to_passage
from modelserver.training.devices import enough_memory, prepare_device
from modelserver.training.runs import load_run


def evaluate_run(run: Path, records: Sequence[StoryRecord], device: Device) -> dict[str, Any]:
    with enough_memory():
        guesser = load_run(run, prepare_device(device))
        started = time.process_time()
        passages = [to_passage(record) for record in records]
        answers = guesser.answer(passages)
        cpu_seconds = time.process_time() - started
    return {
        "examples": len(answers),
        "accuracy": accuracy(passages, answers),
        "chance": chance(records),
        "baselines": score_baselines(passages),
        "cpu_seconds": cpu_seconds,
        "model": guesser.design.model,
        "device": guesser.device.type,
    }
