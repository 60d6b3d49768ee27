import os
import subprocess
import sys

import pytest

from tests.support.install import ROOT

TESTS = ["crowd", "field", "game", "jobs", "money", "people", "releases", "webapp"]
TESTS += ["review/test_decisions.py", "stories/test_writing.py"]
TESTS += ["access/test_frames.py", "access/test_bad_input.py"]
TESTS += ["published/test_hard_bonus.py", "published/test_marks.py"]
# Their time goes on parsing and training. The deployed stack runs a job on Postgres.
LEFT_OUT = "not test_any_bytes_are_read and not test_a_researcher_trains"


@pytest.mark.timeout(600)  # it is some 300 tests
def test_the_database_tests_pass_on_postgres_too(postgres):
    command = [sys.executable, "-m", "pytest", "-q", "-m", "django_db", "-k", LEFT_OUT]
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    done = subprocess.run(
        command + [f"tests/{test}" for test in TESTS],
        env=inherited | {"TEST_DATABASE_URL": postgres.new_database()},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:]
