import asyncio
import json
import subprocess

import aiohttp
import pytest

from tests.support.peek import peek
from tests.support.services import wait_until
from webapp.rehearsal.browser import Browser
from webapp.rehearsal.server import free_port


@pytest.fixture(scope="module")
def study_url(new_install, tmp_path_factory):
    with new_install(tmp_path_factory.mktemp("socket")).serve("--demo") as server:
        yield server.links["Play in demo"].removesuffix("play/")


def with_browser(study_url, scenario, *, consent=True):
    async def run():
        async with Browser(study_url, on_fault=pytest.fail) as browser:
            if consent:
                await browser.enter("play/")
            await scenario(browser)

    asyncio.run(run())


def test_a_socket_from_another_site_is_refused(study_url):
    async def scenario(browser):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await browser.http.ws_connect(f"{study_url}socket/", origin="https://example.org")

    with_browser(study_url, scenario)


def test_a_socket_without_consent_is_closed(study_url):
    async def scenario(browser):
        assert (await (await browser.open_socket()).receive()).data == 4401

    with_browser(study_url, scenario, consent=False)


def test_malformed_frames_are_answered_and_play_goes_on(study_url):
    async def scenario(browser):
        socket = await browser.open_socket()
        await socket.receive_json()
        too_long = json.dumps({"type": "clue", "round": -1, "text": "x" * 1001})
        for frame in ["", "[]", "[" * 5000, '{"type": "guess"}', '{"type": "nope"}', too_long]:
            await socket.send_str(frame)
            assert (await socket.receive_json())["type"] == "bad_message"
        await socket.send_json({"type": "hint", "text": "the lemon\0 lover"})
        assert (await socket.receive_json())["shared"] == ["lemon"]
        await socket.send_str("x" * 20_000)
        assert (await socket.receive()).data == aiohttp.WSCloseCode.MESSAGE_TOO_BIG

    with_browser(study_url, scenario)


def test_nothing_is_lost_when_the_server_is_killed_mid_game(install):
    port = free_port()
    bots = ["--study", "s", "--players", 6, "--stories", 20, "--think", 0.1, "--json"]
    rehearse = ["epithet", "rehearse", *bots, "--url", f"http://localhost:{port}"]
    with (
        install.serve(port=port) as first,
        install.start(*rehearse, stdout=subprocess.PIPE) as rehearsal,
    ):
        wait_until(lambda: peek(install, "SELECT 1 FROM game_guess"), seconds=120)
        first.kill()
        first.wait()
        assert rehearsal.poll() is None
        with install.serve(port=port):
            result = json.loads(rehearsal.communicate(timeout=120)[0])
    assert (result["errors"], result["lost"], result["target_met"]) == (0, 0, True)
    assert install.json("audit") == {"problems": []}
