"""A paid worker's whole way, by keyboard alone at 320 px, with axe-core on every screen."""

import json
from random import Random

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from crowd.qualification import right_answers
from tests.stack.test_browser import PHONE, fits_the_screen
from tests.support.peek import peek
from tests.support.services import wait_until
from tests.support.world import fresh_clue
from webapp.rehearsal import prose

MOST_TABS = 40
PAID_STUDY = """
from crowd.models import Posting
from crowd.postings import create_posting, set_posting_state
from tests.support.world import make_story
from crowd.services import ensure_study
study = ensure_study(
    slug="paid", origin="bot", recruiter="stand_in", budget=10_000, contact="The lab",
    stories_per_writer=2, stories_per_game=2, hidden_share=1, check_share=0, lobby_seconds=60,
)
for _ in range(2):
    make_story(study)
for role in ("write", "play"):
    posting = Posting(study=study, role=role, places=4)
    create_posting(posting=posting, site={site!r})
    set_posting_state(posting=posting, state="active")
"""
PUBLISHED = "SELECT role, remote_id FROM crowd_posting WHERE remote_status = 'ACTIVE'"


class Screen:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def check(self, name, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        self.page.screenshot(path=self.folder / f"{name}.png", full_page=True)
        violations = Axe().run(self.page).response["violations"]
        found = [(rule["id"], [node["html"] for node in rule["nodes"]]) for rule in violations]
        assert (name, found, fits_the_screen(self.page)) == (name, [], True)

    def tab_to(self, target):
        expect(target).to_be_enabled()
        for _ in range(MOST_TABS):
            if target.evaluate("node => node === document.activeElement"):
                return self.page.keyboard
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reached {target}")

    def press(self, name):
        page = self.page
        either = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name))
        self.tab_to(either.first).press("Enter")

    def tick(self):
        self.tab_to(self.page.get_by_role("checkbox").first).press("Space")

    def choose(self, field, value):
        keys = self.tab_to(self.page.locator(f"[name={field}]").first)
        keys.press("Space")
        while self.page.locator(f"[name={field}]:checked").input_value() != value:
            keys.press("ArrowDown")

    def type(self, selector, text):
        keys = self.tab_to(self.page.locator(selector))
        keys.press("Control+a")
        keys.insert_text(text)
        return keys

    def enter(self, role):
        self.check("consent", "Base pay is")
        self.tick()
        self.press("Agree and start")
        self.check("qualification", "Three quick questions")
        self.answer(role)

    def answer(self, role, **mistakes):
        for field, value in (right_answers(role) | mistakes).items():
            self.choose(field, value)
        self.press("Continue")

    def start_game(self):
        self.enter("play")
        self.check("practice-guess", "Who is this?")
        self.press("Ann")
        self.describe()
        self.check("practice-done", "all there is to it")
        self.press("Start the game")

    def describe(self):
        self.type("#clue", clue := fresh_clue()).press("Enter")
        expect(self.page.locator("#rounds")).to_contain_text(clue)


@pytest.fixture
def take_part(install, chromium, tmp_path):
    with install.serve() as server:
        install.python(PAID_STUDY.format(site=server.url))
        wait_until(lambda: len(peek(install, PUBLISHED)) == 2)
        studies, contexts = dict(peek(install, PUBLISHED)), []
        standin = json.loads((install.folder / "data-folder/stand-in.json").read_text())["url"]

        def take_part(role):
            contexts.append(chromium.new_context(viewport=PHONE, reduced_motion="reduce"))
            page = contexts[-1].new_page()
            page.goto(page.request.post(f"{standin}/studies/{studies[role]}/take").json()["url"])
            return Screen(page, tmp_path)

        yield take_part
        for context in contexts:
            context.close()
    assert install.json("audit") == {"problems": []}


def test_a_writer(take_part):
    screen = take_part("write")
    screen.enter("write")
    screen.check("write", "Story 1 of 2")
    screen.type("#text", "Too short.")
    screen.press("Send my story")
    screen.check("write-refused", "not sent yet")
    screen.press("Stop early")
    screen.check("stop", "Stop early?")
    screen.press("Carry on")
    for story in (1, 2):
        expect(screen.page.get_by_text(f"Story {story} of 2")).to_be_visible()
        names = [chip.split()[0] for chip in screen.page.locator(".chip").all_inner_texts()]
        screen.type("#text", prose.write_story(names, Random(-100 * story)))
        screen.press("Send my story")
    screen.check("finish", "Your completion code")
    screen.press("Earnings")
    screen.check("earnings", "Base pay for stories (2)")
    screen.press("Help")
    screen.choose("kind", "dispute")
    screen.type("#text", "Was that all?")
    screen.press("Send")
    screen.check("help", "A person will answer")
    screen.press("Withdraw")
    screen.check("withdraw", "cannot be undone")
    screen.tick()
    screen.press("Withdraw")
    screen.check("withdrawn", "You have withdrawn")
    screen.press("Back to the study")
    screen.press("Go back to")
    expect(screen.page.get_by_text("awaiting review")).to_be_visible()


def test_two_players(take_part):
    first, second = take_part("play"), take_part("play")
    first.start_game()
    first.check("lobby", "Waiting is paid")
    first.press("Start on my own")
    first.check("describe", "On your own")
    for _ in range(4):
        first.describe()
    first.check("story-done", "Story done")
    first.press("Report this story")
    first.check("report", "What is wrong")
    first.press("Cancel")
    first.press("Leave the game")
    first.check("leave", "earnings so far")
    first.press("Yes, finish now")
    first.check("left", "You stopped before the end")

    second.start_game()
    second.press("Start on my own")
    second.check("hidden", "without the story")
    for _ in range(3):
        clue = second.page.locator("#given").inner_text()
        second.press("Can’t tell")
        expect(second.page.locator("#given")).not_to_have_text(clue)
    second.press("Can’t tell")
    expect(second.page.locator("#story")).to_be_visible()
    second.check("guess", "Who is this?")
    second.tab_to(second.page.locator("#names button").first).press("Enter")
    second.check("result", "points")
