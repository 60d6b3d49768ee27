import os
import shutil
import time
from datetime import UTC, datetime

import psycopg
import pytest
import time_machine
from django.utils import timezone
from filelock import FileLock
from hypothesis import settings as hypothesis_settings

from tests.support.install import Install
from tests.support.services import find_program, postgres_server, redis_server

MOST_PROCESSES = 6
SLOW_FOLDERS = ("field", "stack")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests of whole servers spend much time waiting."""
    return min(MOST_PROCESSES, os.cpu_count() + 1)


def pytest_itemcollected(item):
    """A file's tests share fixtures, and so a process, unless they are marked otherwise."""
    if not item.get_closest_marker("xdist_group"):
        folder = item.path.parent.name
        group = folder if folder == "field" else f"{folder}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_modifyitems(items):
    """Slow groups start first, so that no process is left to finish one alone."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


def pytest_sessionfinish(session):
    if hasattr(session.config, "workerinput"):  # the main process hears of every skip
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--fail-on-skip") and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, and --fail-on-skip counts that as a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def require(program):
    return find_program(program) or pytest.skip(f"{program} is not installed")


@pytest.fixture(autouse=True)
def _fresh_state():
    from tests.support.world import clear_caches

    clear_caches()


@pytest.fixture
def files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return settings.MEDIA_ROOT


@pytest.fixture
def standin(settings, tmp_path, monkeypatch):
    from crowd.recruiters.prolific import api
    from tests.support.paid import leave_card
    from webapp.standin import running

    monkeypatch.setattr(api, "PAUSES", (0.001,) * len(api.PAUSES))
    settings.STAND_IN_CARD = tmp_path / "stand-in.json"
    with running() as server:
        leave_card(settings.STAND_IN_CARD, server)
        yield server


@pytest.fixture
def clock(monkeypatch):
    """Moves by a microsecond when it is read, however busy the machine is."""
    with time_machine.travel(time.time(), tick=False) as clock:
        monkeypatch.setattr(timezone, "now", lambda: clock.shift(1e-6) or datetime.now(UTC))
        monkeypatch.setattr("crowd.uptime.shared_time", timezone.now)
        yield clock


@pytest.fixture(scope="session")
def new_install(tmp_path_factory, worker_id):
    """Makes installs whose SQLite database is a copy of one that was migrated for this run."""
    own = tmp_path_factory.getbasetemp()
    template = Install((own if worker_id == "master" else own.parent) / "template")
    with FileLock(f"{template.folder}.lock"):
        if not template.folder.exists():
            template.folder.mkdir()
            assert template.run("migrate").returncode == 0

    def new_install(folder):
        install = Install(folder)
        shutil.copytree(template.env["EPITHET_DATA"], install.env["EPITHET_DATA"])
        return install

    return new_install


@pytest.fixture
def install(new_install, tmp_path):
    return new_install(tmp_path)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """Its new databases come migrated, since Postgres copies them from `template1`."""
    require("initdb")
    with postgres_server() as server:
        with psycopg.connect(server.url("postgres"), autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        template = Install(tmp_path_factory.mktemp("pg"), DATABASE_URL=server.url("template1"))
        assert template.run("migrate").returncode == 0
        yield server


@pytest.fixture
def redis_url():
    require("redis-server")
    with redis_server() as url:
        yield url


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    program = find_program("chromium-browser") or require("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
