import json
import re
import shutil
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from modelserver import progress
from modelserver.cli import app
from tests.model.samples import trade_stories, write_lines


def invoke(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)


def succeed(*arguments):
    result = invoke(*arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def training(data, out, *options):
    return "train", "--task", "ann", "--data", data, "--out", out, *options


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    for seed, (split, count) in enumerate({"train": 160, "validation": 20, "test": 25}.items()):
        write_lines(folder / f"data/{split}.jsonl", trade_stories(count, seed=seed))
    return folder


@pytest.fixture(scope="module")
def run(release, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "new" / "run"
    succeed(*training(release, out, "--epochs", 10))
    return out


def test_a_saved_run_has_learned(run, release):
    result = succeed("evaluate", run, "--data", release)
    assert (result["split"], result["examples"], result["chance"]) == ("test", 100, 0.25)
    assert result["accuracy"] > 0.9
    assert result["baselines"] == dict.fromkeys(
        ["most_mentioned", "nearest_name", "word_overlap"], 0.25
    )
    assert result["cpu_seconds"] > 0


def test_more_names_than_in_training(run, tmp_path):
    file = write_lines(tmp_path / "six.jsonl", trade_stories(5, seed=9, people=6))
    assert succeed("evaluate", run, "--data", file)["accuracy"] > 0.8


@pytest.mark.parametrize("model", ["library", "amore"])
def test_the_saved_weights_are_those_that_were_validated(release, tmp_path, model):
    result = succeed(*training(release, tmp_path, "--model", model, "--epochs", 3))
    scored = succeed("evaluate", tmp_path, "--data", release / "data/validation.jsonl")
    assert (scored["accuracy"], scored["model"]) == (result["validation"], model)


def test_pretraining_teaches_what_the_data_cannot(release, tmp_path):
    tiny = write_lines(tmp_path / "tiny.jsonl", trade_stories(2, seed=7))
    succeed(*training(tiny, tmp_path / "run", "--pretrain", release, "--epochs", 10))
    assert succeed("evaluate", tmp_path / "run", "--data", release)["accuracy"] > 0.9


def test_a_seed_repeats_a_run(release, tmp_path):
    weights = []
    for seed in (1, 1, 2):
        succeed(*training(release, tmp_path, "--seed", seed, "--epochs", 1))
        weights.append((tmp_path / "weights.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.parametrize(("count", "source"), [(1, "train"), (4, "holdout")])
def test_tiny_data_trains_and_reports_progress(tmp_path, count, source):
    lines = trade_stories(count) + trade_stories(2, seed=1, expressions=[])
    result = invoke(*training(write_lines(tmp_path / "tiny.jsonl", lines), tmp_path))
    assert json.loads(result.stdout)["validation_source"] == source
    shares = [int(re.match(r"\[ *(\d+)%\] ", line)[1]) for line in result.stderr.splitlines()]
    assert shares == sorted(shares)
    assert shares[-1] == 100
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"tiny.jsonl", "config.json", "weights.safetensors", "README.md"}


def test_a_long_step_is_not_silent(monkeypatch, capsys):
    monkeypatch.setattr(progress, "HEARTBEAT_SECONDS", 0.01)
    with progress.Progress() as lines:
        lines.update(0.42, "epoch 3/12")
        time.sleep(0.3)
    assert capsys.readouterr().err.count("[ 42%] epoch 3/12\n") > 1


def test_inspect_counts(release):
    result = succeed("inspect", "--task", "ann", release)
    assert (result["documents"], result["examples"], result["entities"]) == (205, 820, 820)
    assert result["splits"] == {"train": 160, "validation": 20, "test": 25}


def test_bad_input_gets_a_message(run, release, tmp_path):
    out = tmp_path / "out"
    empty = write_lines(tmp_path / "empty.jsonl", [])
    broken = write_lines(tmp_path / "broken.jsonl", [*trade_stories(1), {"id": "x"}])
    foreign = write_lines(tmp_path / "foreign/config.json", [{"mine": True}])
    readme = write_lines(tmp_path / "project/README.md", ["mine"])
    damaged, newer = (shutil.copytree(run, tmp_path / name) for name in ("damaged", "newer"))
    (damaged / "weights.safetensors").write_bytes(b"cut")
    write_lines(newer / "config.json", [{"format": "epithet-run", "format_version": 99}])
    for arguments, message in [
        (training(tmp_path / "missing", out), "does not exist"),
        (training(empty, out), "no expressions"),
        (training(broken, out), "line 2"),
        (training(release, out, "--model", "oracle"), "no model 'oracle'"),
        (training(release, empty), "is a file"),
        (training(release, empty / "run"), "Cannot write"),
        (training(release, foreign.parent), "not a run's"),
        (training(release, readme.parent), "not a run's"),
        (training(release, out, "--without", "luck"), "not 'luck'"),
        (training(release, out, "--without", "slots", "--model", "amore"), "is for the model"),
        (training(release, out, "--share", 0), "above 0"),
        (training(release, out, "--start-from", release), "is not a run"),
        (training(release, out, "--start-from", run, "--model", "amore"), "that run's network"),
        (training(release, out, "--start-from", run, "--encoder", "large"), "leave out --encoder"),
        (("inspect", "--task", "cloze", release), "not available"),
        (("evaluate", release, "--data", release), "is not a run"),
        (("evaluate", damaged, "--data", release), "damaged"),
        (("evaluate", newer, "--data", release), "format 99"),
        (("evaluate", run, "--data", empty), "no expressions"),
    ]:
        result = invoke(*arguments)
        assert (result.exit_code, result.stdout) == (1, "")
        assert message in result.stderr
    assert not out.exists()
    assert json.loads(foreign.read_text()) == {"mine": True}


def without(packages, *arguments):
    script = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({packages!r}));"
        "runpy.run_module('modelserver', run_name='__main__')"
    )
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_without_pytorch_only_inspect_works(release, tmp_path):
    assert "documents: 205" in without(["torch"], "inspect", "--task", "ann", release).stdout
    refused = without(["torch"], *training(release, tmp_path))
    assert refused.returncode == 1
    assert "needs PyTorch" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_training_needs_no_other_part_of_epithet(release, tmp_path):
    others = ["django", "anyascii", "crowd", "game", "releases", "stories", "webapp"]
    result = without(others, *training(release, tmp_path, "--epochs", 1))
    assert result.returncode == 0, result.stderr
