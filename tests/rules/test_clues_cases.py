"""The labelled cases in tests/data, all model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from game.rules.clues import check_clue

CASES = [
    json.loads(line)
    for path in sorted((Path(__file__).parents[1] / "data").glob("clue-cases*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case_gets_its_label(case):
    verdict = check_clue(
        case["clue"],
        story=case["story"],
        names=case["names"],
        max_story_words=case["max_story_words"],
    )
    assert (verdict.ok, verdict.reason) == (case["ok"], case["reason"]), case["clue"]
