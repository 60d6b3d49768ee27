"""Accuracy and CPU time of trained runs beside instruction-tuned peers, on one thread."""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.prose.peer import Peer
from modelserver.analysis.exam import Exam
from modelserver.analysis.intervals import share
from modelserver.records import StoryRecord
from modelserver.settings import Device
from modelserver.tasks.passages import to_passage
from modelserver.training.devices import encoder_dtype, prepare_device
from modelserver.training.guesser import Guesser
from modelserver.training.runs import load_run

Contender = Callable[[StoryRecord], list[str]]


def read_once(guesser: Guesser, record: StoryRecord) -> list[str]:
    passage = to_passage(record)
    return [passage.candidates[number] for number in guesser.answer([passage])]


def read_for_each(guesser: Guesser, record: StoryRecord) -> list[str]:
    singles = (record.model_copy(update={"expressions": [one]}) for one in record.expressions)
    return [name for single in singles for name in read_once(guesser, single)]


def race(contenders: dict[str, Contender], exam: Exam) -> dict[str, object]:
    """They take turns at each story, so that a change in the machine's speed hits all alike."""
    answers, seconds = defaultdict(list), defaultdict(float)
    for contender in contenders.values():
        contender(exam.records[0])
    for record in exam.records:
        for label, contender in contenders.items():
            start = time.process_time()
            answers[label] += contender(record)
            seconds[label] += time.process_time() - start
    results = {label: share(hits, exam.stories) for label, hits in exam.shortcuts.items()}
    for label, names in answers.items():
        hits = [
            name == item.expression.target for name, item in zip(names, exam.items, strict=True)
        ]
        results[label] = share(hits, exam.stories) | {"cpu_ms": 1000 * seconds[label] / len(hits)}
    return {
        label: {key: round(value, 3) for key, value in result.items()}
        for label, result in results.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path)
    parser.add_argument("--data", action="append", required=True, type=Path)
    parser.add_argument(
        "--peer", action="append", default=[], help="downloaded before, or a folder"
    )
    arguments = parser.parse_args()
    device = prepare_device(Device.CPU)
    dtype = encoder_dtype(device)
    contenders: dict[str, Contender] = {name: Peer(name, dtype).answer for name in arguments.peer}
    for run in arguments.runs:
        guesser = load_run(run, device)
        contenders[run.name] = partial(read_once, guesser)
        contenders[f"{run.name}, rereading"] = partial(read_for_each, guesser)
    results = {path.name: race(contenders, Exam(path)) for path in arguments.data}
    print(json.dumps({"precision": str(dtype), **results}, indent=1))


if __name__ == "__main__":
    main()
