"""Checkpoints, teams of processes, what a run records, and how much it reads."""

import hashlib
import json
import subprocess
import sys

import pytest
import torch

from modelserver.network.base import Recipe
from modelserver.records import StoryRecord
from modelserver.training import loop, plan
from modelserver.training.layout import CHECKPOINT
from tests.model.encoders import write_encoder
from tests.model.samples import trade_stories, write_lines
from tests.model.test_commands import invoke, succeed, training


class Killed(BaseException):
    pass


@pytest.fixture
def data(tmp_path):
    return write_lines(tmp_path / "stories.jsonl", trade_stories(40))


def interrupt(monkeypatch, arguments, *, after, error=Killed):
    learn, steps = loop.learn, iter(range(after))

    def learn_for_a_while(*args):
        if next(steps, None) is None:
            raise error
        return learn(*args)

    with monkeypatch.context() as patch:
        patch.setenv("EPITHET_CHECKPOINT_SECONDS", "0")
        patch.setattr(loop, "learn", learn_for_a_while)
        return invoke(*arguments)


def stored(run):
    config = json.loads((run / "config.json").read_text())
    return config["weights_sha256"], config["training"]["history"]


@pytest.mark.parametrize("network", ["lstm-encoder", "pretrained", "amore"])
def test_a_killed_training_ends_as_it_would_have(data, tmp_path, monkeypatch, network):
    options = ["--pretrain", write_lines(tmp_path / "more.jsonl", trade_stories(20, seed=1))]
    options += ["--epochs", 2, "--batch", 10]
    if network == "pretrained":
        options += ["--encoder", write_encoder(tmp_path / "encoder"), "--without", "primer"]
    options += ["--model", "amore"] if network == "amore" else []
    succeed(*training(data, tmp_path / "whole", *options))
    arguments = training(data, tmp_path / "cut", *options)
    for steps in (1, 3, 5):  # within an epoch, between the stages, and after a validation
        with pytest.raises(Killed):
            interrupt(monkeypatch, arguments, after=steps)
    assert "resuming from step 9" in invoke(*arguments).stderr
    assert stored(tmp_path / "cut") == stored(tmp_path / "whole")
    assert not (tmp_path / "cut" / CHECKPOINT).exists()


@pytest.mark.parametrize("change", ["seed", "data", "encoder", "damage"])
def test_another_trainings_checkpoint_is_not_used(data, tmp_path, monkeypatch, change):
    arguments = training(data, tmp_path / "run", "--epochs", 1)
    if change == "encoder":
        arguments = [*arguments, "--without", "primer", "--encoder", write_encoder(tmp_path / "e")]
    with pytest.raises(Killed):
        interrupt(monkeypatch, arguments, after=2)
    if change == "data":
        write_lines(data, trade_stories(40, seed=5))
    if change == "encoder":
        write_encoder(tmp_path / "e", seed=1)
    if change == "damage":
        (tmp_path / "run" / CHECKPOINT).write_bytes(b"cut")
    result = invoke(*arguments, "--seed", int(change == "seed"))
    assert result.exit_code == 0
    assert "starting anew" in result.stderr


def test_ctrl_c_says_how_to_go_on(data, tmp_path, monkeypatch):
    arguments = training(data, tmp_path / "run")
    for after, words in [(0, "before any checkpoint"), (1, "The same command resumes")]:
        assert (
            words in interrupt(monkeypatch, arguments, after=after, error=KeyboardInterrupt).stderr
        )
    assert "is not finished" in invoke("evaluate", tmp_path / "run", "--data", data).stderr


def test_running_out_of_memory_is_a_clear_failure(data, tmp_path, monkeypatch):
    with pytest.raises(RuntimeError) as real:
        torch.empty(2**58)
    for error in (real.value, MemoryError(), torch.OutOfMemoryError("CUDA")):
        result = interrupt(monkeypatch, training(data, tmp_path / "run"), after=0, error=error)
        assert result.exit_code == 1
        assert result.stderr.splitlines()[-1].startswith("Error: Out of memory")


def test_two_processes_train_one_network(tmp_path):
    data = write_lines(tmp_path / "stories.jsonl", trade_stories(171))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    arguments = training(data, tmp_path / "run", "--epochs", 10, "--batch", 8, "--json")
    command = [*torchrun, "--local-addr=127.0.0.1", "-m", "modelserver", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["processes"], done.stderr.count("saved the run")) == (2, 1)
    assert result["validation"] > 0.9


def test_a_run_records_what_it_was_made_from(data, tmp_path):
    options = "--epochs", 1, "--seed", 3, "--share", 0.5, "--without", "routing"
    result = succeed(*training(data, tmp_path / "run", *options))
    config = json.loads((tmp_path / "run/config.json").read_text())
    digest = hashlib.sha256(data.read_bytes()).hexdigest()
    assert config["data"]["files"] == {str(data): digest}
    assert config["settings"] == result["settings"]
    assert (config["settings"]["seed"], config["settings"]["without"]) == (3, ["routing"])
    assert result["train_examples"] == 4 * 17  # half of what the holdout leaves
    card = (tmp_path / "run/README.md").read_text()
    assert digest in card
    assert result["code_version"] in card


def passages(count):
    return plan.learnable([StoryRecord(**line) for line in trade_stories(count)], links=False)


@pytest.mark.parametrize(("stories", "share"), [(10, 1), (750, 0.5), (1250, 0)])
def test_the_primer_gives_way_to_ones_own_data(tmp_path, monkeypatch, stories, share):
    monkeypatch.setattr(plan, "PRIMER", write_lines(tmp_path / "p.jsonl", trade_stories(100)))
    assert len(plan.draw_primer(passages(stories), Recipe(), seed=0)) == 100 * share


def test_all_of_ones_own_data_is_read_however_much_it_is():
    train, recipe = passages(50), Recipe(max_words=10, is_pretrained=True)
    (epoch,) = plan.plan_training(train, [], [], recipe, epochs=None).epochs
    read = [one for batch in plan.draw_batches(epoch, 3, "seed") for one in batch]
    assert sorted(one.story.written for one in read) == sorted(one.story.written for one in train)
