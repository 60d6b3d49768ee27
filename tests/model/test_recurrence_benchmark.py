import json

import pytest
from typer.testing import CliRunner

from modelserver.benchmark import run as benchmark
from modelserver.benchmark.workload import Size
from modelserver.cli import app
from modelserver.network.recurrence import tuned


@pytest.fixture
def run_command(monkeypatch):
    size = Size(stories=2, words=5, dimensions=4, slots=2)
    plan = benchmark.Plan(gpu=False, rounds=1, loops={"tiny": size}, batch=size, epoch_stories=3)
    monkeypatch.setattr(benchmark, "CPU_PLAN", plan)
    return lambda: CliRunner().invoke(app, ["benchmark", "--device", "cpu", "--json"])


def test_the_benchmark_reports_ratios(run_command):
    report = json.loads(run_command().stdout)
    times = report["tiny"]["milliseconds"]
    assert report["tiny"]["speedup"] == {
        "tuned": pytest.approx(times["reference"] / times["tuned"])
    }
    assert (report["epoch"]["stories"], report["epoch"]["expressions"]) == (4, 16)
    assert list(report["epoch"]["seconds"]) == ["reference", "tuned"]


@pytest.mark.parametrize("factor", [1.01, float("nan")])
def test_a_path_with_a_wrong_gradient_is_not_timed(run_command, monkeypatch, factor):
    def wrong(language, *rest, right=tuned.read_stories):
        language = language.clone()
        language.register_hook(lambda gradient: gradient * factor)
        return right(language, *rest)

    monkeypatch.setattr(tuned, "read_stories", wrong)
    result = run_command()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "The tuned path differs from the reference" in result.stderr
