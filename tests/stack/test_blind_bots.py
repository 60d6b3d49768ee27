"""Nothing but the clue may reveal the target."""

from pathlib import Path

import pytest

from benchmarks.synthetic import write_stories

LEAKY = ("python", Path(__file__).with_name("leaky_server.py"))
MODES = {"live": 0, "replay": 1}  # the share of bots that play alone


def blind_accuracy(install, mode, *, stories, described=False, launcher=("epithet",)):
    file = write_stories(install.folder / "in.jsonl", stories, described=described)
    install.json("import", file, "--study", "blind")
    install.configure("blind", lobby_seconds=1, patience_seconds=5)
    with install.serve(launcher=launcher) as server:
        bots = ["--bots", "blind", "--players", 16, "--solo", MODES[mode], "--stories", 0]
        result = install.json("rehearse", "--study", "blind", "--url", server.url, *bots)
    counts = result["modes"][mode]
    return counts["correct"] / counts["guesses"], counts["guesses"]


@pytest.mark.parametrize(
    ("mode", "described"), [("live", False), ("replay", False), ("replay", True)]
)
def test_blind_bots_stay_at_chance(install, mode, described):
    accuracy, guesses = blind_accuracy(install, mode, stories=300, described=described)
    # There are about 3,500, with which honest chance passes 28% in under one run of 10,000.
    assert guesses >= 2000
    assert accuracy <= 0.28


@pytest.mark.parametrize(
    ("leak", "mode"),
    [("elimination", "live"), ("elimination", "replay"), ("frame", "live"), ("order", "live")],
)
def test_the_same_bots_find_a_planted_leak(install, leak, mode):
    install.env["LEAK"] = leak
    accuracy, _ = blind_accuracy(install, mode, stories=110, launcher=LEAKY)
    assert accuracy > 0.4
