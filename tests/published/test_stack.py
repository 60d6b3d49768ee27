"""The published model at both sizes, in whole installs."""

import subprocess

import httpx
import psutil
from playwright.sync_api import expect
from redis import Redis

from tests.published.test_serving import QUERY
from tests.stack.test_accessibility import Screen
from tests.stack.test_browser import PHONE
from tests.stack.test_deployed import NEW_TOKEN, command_of
from tests.support.services import wait_until

ROUNDS = 600


def prepare(install, trained):
    """Returns the token of an admin, who has a succeeded job to publish."""
    job = f"from tests.published.runs import succeeded_job\nsucceeded_job({str(trained)!r})"
    return install.python(job + NEW_TOKEN)


def api_of(server, token):
    headers = {"Authorization": f"Token {token}"}
    return httpx.Client(base_url=f"{server.url}/api/", headers=headers, timeout=60, trust_env=False)


def publish(api, **options):
    assert api.post("models/", json={"job": 1, "studies": ["trades"], **options}).status_code == 201


def has_guessed_all(api):
    return all(api.get(f"rounds/{pk}/").json()["model_guesses"] for pk in (1, ROUNDS))


def state_of(api, name):
    return {check["name"]: check["state"] for check in api.get("status/").json()["checks"]}.get(
        name
    )


def models_under(process):
    children = psutil.Process(process.pid).children(recursive=True)
    return [child for child in children if "modelserver.serving" in child.cmdline()]


def test_the_server_starts_the_model_and_a_visitor_uses_the_demo_by_keyboard(
    install, trained, chromium, tmp_path
):
    token = prepare(install, trained)
    with install.serve() as server, api_of(server, token) as api:
        assert (api.post("score/", json=QUERY).status_code, models_under(server)) == (503, [])
        publish(api, is_public=True)
        wait_until(lambda: has_guessed_all(api))
        [model] = models_under(server)
        assert not any("torch" in part.path for part in psutil.Process(server.pid).memory_maps())

        page, faults = chromium.new_page(viewport=PHONE), []
        page.on("pageerror", faults.append)
        page.clock.install()
        page.goto(f"{server.url}/demo/")
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        screen = Screen(page, tmp_path)
        screen.press("Read the story")
        expect(page.locator("#slots b")).to_have_text(["Nadia", "Owen", "Priya", "Walter"])
        page.clock.run_for(450)
        expect(page.locator("#words .now")).to_have_text("been")
        screen.press("Pause")
        page.clock.resume()
        screen.tab_to(page.locator("#place")).press("ArrowRight")
        expect(page.locator("#words .now")).to_have_text("up")
        expect(page.locator("#verdict")).to_be_hidden()
        screen.press("Skip to the end")
        screen.check("sample", "It takes “the retired seaman who won” to be")

        page.emulate_media(reduced_motion="reduce")
        screen.type("#story", "Cleo <b>bakes</b> daily. Dev sings daily.")
        screen.type("#descriptions", "the singer").press("Enter")
        screen.check("own", "It takes “the singer” to be Dev")
        assert page.locator("#names").input_value() == "Cleo, Dev"
        assert page.locator("#words").inner_text() == "Cleo <b>bakes</b> daily. Dev sings daily."
        expect(page.locator("#unmentioned")).to_be_hidden()
        screen.type("#names", "Cleo, Dve").press("Enter")
        screen.check("misspelt", "“Dve” is not in the story")
        screen.type("#names", "Cleo, Zoe, Max").press("Enter")
        screen.check("refused", "Names: These names are not in the story: Zoe, Max.")
        assert faults == []
        server.kill()
        wait_until(lambda: not model.is_running() or model.status() == psutil.STATUS_ZOMBIE)


def test_the_infer_worker_catches_up_answers_and_is_missed(install, trained, redis_url):
    install.env["REDIS_URL"] = redis_url
    token = prepare(install, trained)
    with install.serve() as server, api_of(server, token) as api:
        publish(api)
        assert api.post("score/", json=QUERY).json()["reason"] == "no_worker"
        with install.start(*command_of("infer-worker"), stdout=subprocess.DEVNULL) as worker:
            wait_until(lambda: has_guessed_all(api))
            wait_until(lambda: state_of(api, "guess_expressions") == state_of(api, "infer") == "ok")
            answers = api.post("score/", json=QUERY).json()["answers"]
            assert [answer["name"] for answer in answers] == ["Bob", "Ann"]
            assert (len(models_under(worker)), models_under(server)) == (1, [])
            assert Redis.from_url(redis_url).keys("epithet:score:*") == []
        assert worker.returncode == 0
        wait_until(lambda: state_of(api, "infer") == "down")
        assert api.get("../readyz").status_code == 200
