"""Pages under their content security policy, in Chromium, which reports each violation."""

import pytest
from playwright.sync_api import expect

from crowd.qualification import right_answers
from tests.stack.test_browser import consent, give_clue
from tests.support.install import ROOT
from tests.support.world import make_study, story_text

SEED = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from crowd.models import Study
from tests.review.desk import EMAIL, client_of, written
from tests.support.world import make_study
from webapp.review.screening import catch_up
study = make_study(qualification=True)
written(study, EMAIL)
catch_up(study)
Study.objects.filter(slug="demo").update(hidden_share=0, lobby_seconds=0)
print(study.pk, study.link_key, client_of("admin").cookies["sessionid"].value)
"""
LISTEN = """addEventListener("securitypolicyviolation",
    (event) => violated(`${event.effectiveDirective} ${event.blockedURI} ${location.pathname}`))"""
INJECT = """() => document.body.append(document.createRange().createContextualFragment(
    "<script>window.hacked = true</script>"))"""


@pytest.fixture(scope="module")
def seeded(server):
    return server.install.python(SEED).split()


@pytest.fixture
def page(chromium, tmp_path):
    faults = []

    def look(name, text):
        expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()
        page.screenshot(path=tmp_path / f"{name}.png")
        assert faults == []

    def check_that_an_injected_script_is_stopped():
        page.evaluate(INJECT)
        while not faults and not page.evaluate("window.hacked"):
            pass
        assert [fault.split()[:2] for fault in faults] == [["script-src-elem", "inline"]]
        faults.clear()

    with chromium.new_context() as context:
        context.expose_function("violated", lambda fault: faults.append(fault))
        context.add_init_script(LISTEN)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.look, page.resists_injection = look, check_that_an_injected_script_is_stopped
        yield page
    assert faults == []


def test_every_answer_has_a_policy_and_a_workers_allows_nothing_unsafe(db, client):
    study = f"/s/{make_study().link_key}/"
    for path in ("/", study, f"{study}play/", "/setup/x/", "/nowhere", "/api/studies/"):
        policy = client.get(path)["Content-Security-Policy"]
        rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
        assert (set(rules.values()), rules["form-action"]) == ({"'self'", "'none'"}, "'self'")
        never = {name for name, sources in rules.items() if sources == "'none'"}
        assert never == {"default-src", "object-src", "base-uri", "frame-ancestors"}


def test_the_game(page, server, seeded):
    page.goto(server.links["Play in demo"])
    consent(page).get_by_role("button", name="Ann").click()
    give_clue(page, "the clumsy cook")
    page.get_by_role("button", name="Start the game").click()
    page.look("game", "written earlier")


def test_a_writers_pages_also_with_a_story_too_large_to_send(page, server, seeded):
    page.goto(f"{server.url}/s/{seeded[1]}/write/")
    page.look("consent", "Before you start")
    consent(page).look("quiz", "Three quick questions")
    for field, value in right_answers("write").items():
        page.check(f'[name={field}][value="{value}"]')
    page.get_by_role("button", name="Continue").click()
    box, send = page.locator("#text"), page.get_by_role("button", name="Send my story")
    box.fill(huge := "é, " * 30_000)
    page.look("too-large", "far too long to save")
    page.evaluate("document.forms[0].submit()")  # as without the script, which would hold it back
    page.look("refused", "more than the 256 KB")
    page.go_back()
    assert box.input_value() == huge
    box.fill(story_text([chip.split()[0] for chip in page.locator(".chip").all_inner_texts()]))
    page.look("write", "a good length")
    send.click()
    page.look("finish", "We have your story.")
    page.get_by_role("link", name="Help").click()
    page.look("help", "Report a problem")
    page.resists_injection()


def test_staffs_pages(page, server, seeded):
    pk, _, session = seeded
    page.goto(f"{server.url}/console/")
    page.look("sign-in", "Welcome back")
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
    for name, path, text in [
        ("console", "", "Model-written sample"),
        ("list", "stories/story/", "Stories"),
        ("settings", f"crowd/study/{pk}/change/", "Title"),
        ("dashboard", f"studies/{pk}/", "Target"),
        ("review", "review/", "amara.k@example.com"),
    ]:
        page.goto(f"{server.url}/console/{path}")
        page.look(name, text)
    page.keyboard.type("a")
    page.look("reviewed", "Kept 1 case.")
    page.resists_injection()

    page.goto(f"{server.url}/api/docs/")
    page.locator(".opblock-get", has=page.locator('[data-path="/api/studies/"]')).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.look("api", "Model-written sample")
    page.resists_injection()
