import pytest
from hypothesis import settings as hypothesis_settings

from tests.support.install import Install
from tests.support.services import find_program, postgres_server, redis_server

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test as failed")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--fail-on-skip") and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, and --fail-on-skip counts that as a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def require(program):
    return find_program(program) or pytest.skip(f"{program} is not installed")


@pytest.fixture(autouse=True)
def _fresh_state():
    """Tests reuse ids, which a real database never does."""
    from crowd.selectors import recent_study
    from game.sitting import story_content

    recent_study.cache_clear()
    story_content.cache_clear()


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
def install(tmp_path):
    return Install(tmp_path)


@pytest.fixture(scope="session")
def postgres():
    require("initdb")
    with postgres_server() as server:
        yield server


@pytest.fixture
def redis_url():
    require("redis-server")
    with redis_server() as url:
        yield url


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    program = find_program("chromium-browser") or require("chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
