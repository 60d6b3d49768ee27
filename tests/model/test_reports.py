import json
import re
import shutil
import subprocess
import sys
from copy import deepcopy

import pytest

from modelserver.report import render_comparison, render_report
from modelserver.report.beside import variants
from modelserver.report.facts import Run
from modelserver.settings import ABLATIONS, MODELS
from tests.model.corpus_samples import write_book
from tests.model.samples import trade_stories, write_lines
from tests.model.test_commands import invoke, succeed, training

HOSTILE = '<script>alert("x")</script>'


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    write_lines(folder / "data/train.jsonl", trade_stories(16, group="4_west"))
    write_lines(folder / "data/validation.jsonl", trade_stories(3, seed=1))
    lines = trade_stories(8, seed=2, origin="bot")
    for line in lines:
        line |= {"id": line["id"] + HOSTILE, "story": f"{line['story']} {HOSTILE}"}
        for one, mode in zip(line["expressions"], ["live", "replay", "live", HOSTILE], strict=True):
            one |= {"mode": mode}
        # The same words for two people, so that there is an error whatever was learned.
        line["expressions"][0]["text"] = line["expressions"][1]["text"] = HOSTILE
    write_lines(folder / "data/test.jsonl", lines)
    (folder / "release.json").write_text('{"accuracy": {"sample": {"guesses": 40, "right": 34}}}')
    return folder


def train(release, out, *options):
    succeed(*training(release, out, "--epochs", 1, "--encoder", "none", *options))
    return out


def report_on(run, *options):
    result = succeed("report", run, *options)
    assert result["page"] == str(run / "report.html")
    return json.loads((run / "report.json").read_text()), (run / "report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def run(release, tmp_path_factory):
    return train(release, tmp_path_factory.mktemp("runs") / "first")


@pytest.fixture(scope="module")
def thorough(run, release, tmp_path_factory):
    books = tmp_path_factory.mktemp("books")
    for name in ("1_north", "2_south", "3_east", "4_west"):
        write_book(books, name)
    return report_on(run, "--data", release, "--coreference", books, "--thorough")


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(
        run, tmp_path / "copy", ignore=shutil.ignore_patterns("beside", "report*")
    )


def test_a_thorough_report_has_every_section(thorough, run, release):
    report, page = thorough
    scored = succeed("evaluate", run, "--data", release)
    assert report["accuracy"]["value"] == scored["accuracy"]
    kinds = [row["kind"] for row in report["beside"]]
    assert (kinds.count("baseline"), kinds.count("ablation")) == (
        len(MODELS.keys() - {"library", "amore-vectors"}),
        len(ABLATIONS) - 1,
    )
    assert [point["examples"] for point in report["amounts"]["points"]] == [8, 16, 32, 64]
    assert (report["probe"]["books"], report["probe"]["books_left_out"]) == (3, 1)
    assert len(report["entities"]["points"]) == 32
    assert report["errors"]["count"] == round(32 * (1 - scored["accuracy"]))
    assert "85.0%" in page and "The data is synthetic" in page
    assert 'class="missing"' not in page and "was trained on release" not in page
    assert render_report(report) == page


def test_pages_stand_alone_and_keep_text_as_text(thorough):
    report, page = thorough
    for html in (page, render_comparison({HOSTILE: report, "other": report})):
        assert "&lt;script&gt;" in html
        assert not re.search(r'<script|<link|<img|\bsrc=|url\(|href="[^#]| style=', html)


def test_finished_runs_are_reused(thorough, run, release, tmp_path):
    moved = shutil.copytree(run, tmp_path / "moved")
    configs = {file: file.read_bytes() for file in moved.glob("beside/*/config.json")}
    report, _ = report_on(moved, "--data", release, "--thorough")
    assert report["beside"] == thorough[0]["beside"]
    assert configs == {file: file.read_bytes() for file in moved.glob("beside/*/config.json")}
    train(release, moved, "--seed", 1)
    assert "was trained again" in invoke("compare", run, moved, "--out", tmp_path / "x.html").stderr
    assert len(report_on(moved, "--data", release)[0]["amounts"]["points"]) == 1


def edit_config(run, change):
    config = json.loads((run / "config.json").read_text())
    change(config)
    (run / "config.json").write_text(json.dumps(config))


def test_runs_of_older_code_are_not_reused(thorough, run, release, tmp_path):
    moved = shutil.copytree(run, tmp_path / "moved")
    edit_config(moved / "beside/share-0.5", lambda config: config.update(code_version="older"))
    points = report_on(moved, "--data", release)[0]["amounts"]["points"]
    assert [point["examples"] for point in points] == [8, 16, 64]


def test_a_baseline_is_set_beside_the_library_with_its_encoder(copy):
    edit_config(copy, lambda config: config["settings"].update(model="lstm", encoder="small"))
    planned = variants(Run.read(copy))
    assert planned["library"]["encoder"] == planned["amore-vectors"]["encoder"] == "small"


def test_a_flat_curve_says_nothing_if_less_data_had_help(thorough):
    report = deepcopy(thorough[0])
    report["amounts"]["last_step"]["gain"] = {"value": 0, "low": -0.01, "high": 0.01}
    assert "levelled off" in render_report(report)
    assert "levelled off" not in render_report(report | {"less_data_had_help": True})


def test_a_plain_report_says_what_it_lacks(copy, release):
    _, page = report_on(copy, "--data", release / "data/train.jsonl")
    assert "The run was trained on train.jsonl" in page
    missing = " ".join(re.findall(r'class="missing">(.*?)</p>', page, re.DOTALL))
    assert all(word in missing for word in ("--thorough", "--beside", "--coreference", "mode"))


def test_runs_beside_go_by_their_settings(thorough, run, copy, release):
    names = ["share-0.5", "amore", "without-routing"]
    options = [part for name in names for part in ("--beside", run / "beside" / name)]
    report, _ = report_on(copy, "--data", release, *options)
    assert [point["examples"] for point in report["amounts"]["points"]] == [32, 64]
    assert [(row["kind"], row["label"]) for row in report["beside"]][:2] == [
        ("baseline", "amore"),
        ("ablation", "without routing"),
    ]


@pytest.mark.parametrize(("model", "has_slots"), [("amore", True), ("lstm", False)])
def test_other_models_get_a_report(thorough, run, release, model, has_slots):
    report, page = report_on(run / "beside" / model, "--data", release)
    assert bool(report["heat_maps"]) == has_slots == ("has no slots" not in page)


def test_thorough_refuses_changed_data(tmp_path):
    file = write_lines(tmp_path / "stories.jsonl", trade_stories(6))
    run = train(file, tmp_path / "run")
    write_lines(file, trade_stories(7))
    assert (
        "stories.jsonl is not as it was"
        in invoke("report", run, "--data", file, "--thorough").stderr
    )


def test_a_comparison_pairs_only_runs_scored_alike(thorough):
    best = thorough[0] | {"marks": ["1111"] * 8}
    worse = best | {"marks": ["1110"] * 8}
    assert "−25.0" in render_comparison({"best": best, "worse": worse})
    worse["data"] = worse["data"] | {"fingerprint": "other"}
    page = render_comparison({"best": best, "worse": worse})
    assert "not all scored on the same" in page and "−25.0" not in page.split('id="run"')[0]


def test_compare_needs_reports_and_no_pytorch(thorough, run, copy, tmp_path):
    out = tmp_path / "both.html"
    assert "has no report" in invoke("compare", run, copy, "--out", out).stderr
    (copy / "report.json").write_text("[]")
    assert "is not a report" in invoke("compare", run, copy, "--out", out).stderr
    shutil.copy(run / "report.json", copy)
    program = "import sys; sys.modules['torch'] = None; import modelserver.__main__"
    subprocess.run([sys.executable, "-c", program, "compare", run, copy, "--out", out], check=True)
    assert "2 runs side by side" in out.read_text("utf-8")
