"""The command-line contract, through the installed `epithet` command."""

import json
import socket

import pytest

from tests.support.install import ROOT, Install
from tests.support.world import read_lines

CASES = ROOT / "tests/data/clue-cases.jsonl"


def test_cheats_are_flagged_and_their_clues_stay_out(install):
    bots = ["--players", 12, "--stories", 100, "--cheat", 0.25, "--seed", 2]
    rehearsal = install.json("rehearse", "--study", "trial", *bots)
    # Wide margins: the sample is small, and the server is not seeded.
    assert rehearsal["target_met"]
    assert rehearsal["cheats_flagged"] >= rehearsal["cheats"] / 2 > 0
    assert rehearsal["honest_flagged"] <= rehearsal["honest"] / 8
    assert rehearsal["released_by_cheats_share"] < 0.1
    assert install.json("audit") == {"problems": []}


def test_the_whole_loop(tmp_path):
    install = Install(tmp_path)  # from nothing, without the migrated database
    bots = ["--players", 8, "--stories", 36, "--drop", 0.2, "--seed", 1]
    rehearsal = install.json("rehearse", "--study", "trial", *bots)
    assert (rehearsal["stories"], rehearsal["errors"], rehearsal["lost"]) == (36, 0, 0)
    assert rehearsal["dropped"] > 0
    assert rehearsal["rounds"] >= rehearsal["correct"] > 0.8 * rehearsal["rounds"]
    assert rehearsal["verified"] >= 4 * 36
    assert 0 < rehearsal["idle_share"] < 1
    assert min(rehearsal["relay_p99_ms"], rehearsal["server_cpu_ms_per_round"]) > 0

    exported = install.json("export", "--study", "trial", "--out", "release")
    assert (exported["stories"], exported["expressions"]) == (36, rehearsal["verified"])
    assert install.json("audit") == {"problems": []}

    trained = install.json(
        "train", "--task", "ann", "--data", "release", "--out", "run", "--epochs", 2
    )
    scored = install.json("evaluate", "run", "--data", "release")
    test_split = [
        line for line in read_lines(install.folder / "release") if line["split"] == "test"
    ]
    assert scored["examples"] == sum(len(line["expressions"]) for line in test_split)
    assert 0 <= trained["validation"] <= 1
    assert 0 <= scored["accuracy"] <= 1
    assert scored["cpu_seconds"] > 0

    install.python("from game.models import Guess; Guess.objects.first().delete()")
    failed = install.run("audit", "--json")
    assert (failed.returncode, len(json.loads(failed.stdout)["problems"])) == (1, 1)


def test_check_clues_needs_no_labels_and_no_database(tmp_path):
    install = Install(tmp_path)
    cases = [json.loads(line) for line in CASES.read_bytes().splitlines()]
    unlabelled = [{k: v for k, v in case.items() if k not in ("ok", "reason")} for case in cases]
    (install.folder / "cases.jsonl").write_text("\n".join(map(json.dumps, unlabelled)))
    results = install.json("check-clues", "cases.jsonl")["results"]
    assert [(r["id"], r["ok"], r["reason"]) for r in results] == [
        (case["id"], case["ok"], case["reason"]) for case in cases
    ]
    assert not (install.folder / "data-folder").exists()


def test_bad_input_gets_a_message_and_no_traceback(install):
    sample = ROOT / "webapp/demo/stories.jsonl"
    assert install.json("import", sample, "--study", "real")["expressions"] == 160
    (install.folder / "table.csv").write_text("id,story\n1,Once\n")
    bots = ["--players", 1, "--stories", 1]
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for cause, command in {
            "No such file": ["import", "missing.jsonl", "--study", "s"],
            "line 1: expected one JSON object": ["import", "table.csv", "--study", "s"],
            "letters, numbers": ["import", sample, "--study", "my study"],
            "no study 'other'": ["export", "--study", "other", "--out", "out"],
            "is a file": ["export", "--study", "real", "--out", "table.csv"],
            "clue: Field required": ["check-clues", sample],
            "never mixes": ["rehearse", "--study", "real", *bots],
            "No Epithet server": ["rehearse", "--study", "s", *bots, "--url", "nonsense"],
            "needs Redis": ["serve", "--workers", 2],
            "Cannot listen": ["serve", "--port", taken.getsockname()[1]],
        }.items():
            done = install.run(*command, "--json")
            assert (done.returncode, done.stdout) == (1, ""), command
            assert cause in done.stderr
            assert "Traceback" not in done.stderr


@pytest.mark.parametrize("url", ["postgresql://nobody@127.0.0.1:1/none", "mysql://127.0.0.1/x"])
def test_an_unusable_database_gets_a_message(install, url):
    install.env["DATABASE_URL"] = url
    done = install.run("audit")
    assert (done.returncode, done.stderr[:6]) == (1, "Error:")


def test_the_web_process_does_not_load_torch(install):
    code = "import sys, webapp.cli, webapp.asgi, webapp.urls; print('torch' in sys.modules)"
    assert install.python(code) == "False"
