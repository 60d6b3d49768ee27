"""The fault run's short form. How fast players carry on is for a quiet machine to measure."""

import json
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.faults.schedule import ALONE, DEPLOYED, EMBEDDED, OUTAGES, schedule
from tests.conftest import require
from tests.support.install import ROOT
from tests.support.services import running
from webapp.rehearsal import connection


def fault_run(options):
    command = [sys.executable, "-m", "benchmarks.faults", "--within", 60, *options.split()]
    with running(command, cwd=ROOT, stdout=subprocess.PIPE) as run:
        result = json.loads(run.communicate()[0])
    assert run.returncode == bool(result["failed"])
    return result


@pytest.mark.timeout(600)
def test_a_deployment_survives_every_kind_of_fault():
    require("initdb"), require("redis-server")
    result = fault_run("--bots 12 --together 8 --outage 1 --limit 60")
    assert result["failed"] == [], result
    assert result["faults_by_kind"] == dict.fromkeys(DEPLOYED, 1)
    assert all(result["acknowledged"].values())


def test_the_embedded_server_is_killed_for_longer_than_a_turn_and_nobody_loses_by_it():
    result = fault_run("--embedded --bots 8 --faults 1 --kinds kill_all_web --outage 12 --limit 12")
    assert result["failed"] == [], result
    assert all(result["acknowledged"].values())


def test_planted_defects_are_found():
    result = fault_run(
        "--embedded --bots 8 --faults 1 --kinds kill_all_web --outage 4 --limit 4"
        " --plant no_commit credit_twice ignore_outages"
    )
    assert {"lost", "doubled", "timed_out", "audit"} <= set(result["failed"]), result
    assert result["lost_by_kind"]["stories"] and result["doubled_by_kind"]["story_pay"]
    assert "more stories than they saw" in result["audit"][0]


@given(st.integers(), st.sampled_from([DEPLOYED, EMBEDDED]), st.integers(1, 4), st.integers(1, 9))
def test_a_seed_fixes_a_schedule_that_gives_each_kind_its_turn(seed, kinds, passes, together):
    def drawn():
        return schedule(seed, passes * len(kinds), kinds, together=together, longest=99)

    bursts = drawn()
    faults = [fault for burst in bursts for fault in burst]
    assert bursts == drawn()
    assert Counter(fault.kind for fault in faults) == dict.fromkeys(kinds, passes)
    long = [fault.kind for fault in faults if fault.seconds == 99]
    assert len(long) == passes
    assert len(set(long)) == min(passes, len(set(OUTAGES) & set(kinds)))
    for burst in bursts:
        named = {fault.kind for fault in burst}
        assert len(named) == len(burst) <= (together if named.isdisjoint(ALONE) else 1)


def test_bots_keep_the_timings_of_the_page():
    script = (ROOT / "game/static/game/socket.js").read_text()
    timings = dict(re.findall(r"const (\w+)_MS = (\d+)", script))
    [timings["BACK_OFF"]] = re.findall(r"\*\* failures, (\d+)\)", script)
    [timings["TICK"]] = re.findall(r"}, (\d+)\);", script)
    assert {f"{name}_SECONDS": int(value) / 1000 for name, value in timings.items()} == {
        name: value for name, value in vars(connection).items() if name.endswith("_SECONDS")
    }
    assert f"FAILURES_UNTIL_DOWN = {connection.FAILURES_UNTIL_DOWN};" in script
