"""The pages in real browsers, one of them the size of a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.world import fresh_clue, story_text

DESKTOP, PHONE = {"width": 1300, "height": 800}, {"width": 320, "height": 640}


@pytest.fixture
def server(install):
    with install.serve("--demo") as server:
        yield server


@pytest.fixture
def visit(chromium, server):
    """Opens a link in a browser of its own, and fails the test on a script error or a CDN."""
    faults, contexts = [], []

    def visit(link, viewport=DESKTOP):
        contexts.append(chromium.new_context(viewport=viewport))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(server.url) or faults.append(r.url))
        page.goto(server.links[link])
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def consent(page):
    page.get_by_role("checkbox").check()
    page.get_by_role("button", name="Agree and start").click()
    page.wait_for_load_state()  # or a key may be pressed before the next page's script listens
    return page


def give_clue(page, text):
    page.locator("#clue").fill(text)
    page.locator("#clue").press("Enter")
    expect(page.locator("#rounds")).to_contain_text(text)


def practise(page):
    consent(page).get_by_role("button", name="Ann").click()
    page.locator("#clue").fill("the one who baked a lemon cake")
    expect(page.locator("#hint")).to_contain_text("“lemon”")
    give_clue(page, "the clumsy cook")
    return page


def take_turn(page, meant):
    """Do the task on the screen, if there is one. `meant` is what the clues stand for."""
    if page.locator("#describe").is_visible():
        clue = fresh_clue()
        meant[f"“{clue}”"] = page.locator("#target").inner_text()
        give_clue(page, clue)
    elif page.locator("#guess").is_visible():
        clue = page.locator("#given").inner_text()
        page.locator("#names").get_by_role("button", name=meant[clue], exact=True).click()
        expect(page.locator("#rounds")).to_contain_text(f"Right! {clue}")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_two_people_play_a_whole_game(visit, install):
    install.configure("demo", hidden_share=0, lobby_seconds=60, patience_seconds=120, wait_share=1)
    pages = [practise(visit("Play in demo", viewport)) for viewport in (DESKTOP, PHONE)]
    for page in pages:
        page.get_by_role("button", name="Start the game").click()
    for story in (1, 2, 3):
        for page in pages:
            expect(page.locator("#progress")).to_have_text(f"Story {story} of 3")
            expect(page.locator("#mode")).to_contain_text("Live with a partner")
        if story == 2:
            pages[1].locator("#clue").fill("the half-typed")
            pages[1].reload()
            expect(pages[1].locator("#clue")).to_have_value("the half-typed")
        assert pages[0].locator("#story").inner_text() == pages[1].locator("#story").inner_text()
        meant = {}
        while not all(page.get_by_text("A clean sweep!").is_visible() for page in pages):
            for page in pages:
                take_turn(page, meant)
                assert fits_the_screen(page)
        for page in pages:
            page.locator("#next").click()
    for page in pages:
        expect(page.get_by_text("You guessed 6 of 6 right.")).to_be_visible()
        expect(page.locator(".big")).to_have_text("180 points")
    assert install.json("export", "--study", "demo", "--out", "out")["expressions"] == 160 + 12


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_a_clue_is_first_shown_without_its_story(visit, install, viewport, tmp_path):
    install.configure("demo", hidden_share=1)
    page = practise(visit("Play in demo", viewport))
    page.get_by_role("button", name="Start the game").click()
    expect(page.locator("#mode")).to_contain_text("without the story")
    unsure = page.get_by_role("button", name="Can’t tell without the story")
    expect(unsure).to_be_enabled()
    clue = page.locator("#given").inner_text()
    assert (page.locator("#story").text_content(), fits_the_screen(page)) == ("", True)
    page.screenshot(path=tmp_path / "hidden.png")
    unsure.press("Enter")
    expect(page.locator("#story")).to_be_visible()
    expect(unsure).to_be_hidden()
    expect(page.locator("#given")).to_have_text(clue)
    page.locator("#names button").first.click()
    expect(page.locator("#news")).to_contain_text(clue)


def test_one_person_plays_at_once_and_gets_through_a_lost_connection(visit, install):
    install.configure("demo", hidden_share=0)
    page, sockets = visit("Play in demo", PHONE), []
    page.route_web_socket("**/socket/", lambda ws: sockets.append((ws, ws.connect_to_server())))
    practise(page).get_by_role("button", name="Start the game").click()
    expect(page.locator("#mode")).to_contain_text("The clues you guess were written earlier")
    page.locator("#names button").first.click()
    page.get_by_role("button", name="Skip (2 left)").click()
    expect(page.locator("#rounds")).to_contain_text("You skipped")

    sockets[0][0].close()
    give_clue(page, "the <img src=x onerror=fail()> fan")
    assert len(sockets) == 2

    story = page.locator("#story").inner_text()
    page.get_by_role("button", name="Report this story").click()
    page.get_by_role("button", name="It makes no sense").click()
    expect(page.locator("#story")).not_to_have_text(story)
    page.get_by_role("button", name="Leave the game").click()
    page.get_by_role("button", name="Yes, finish now").click()
    expect(page.get_by_text("You played 0 stories.")).to_be_visible()
    expect(page.get_by_label("Your completion code")).to_be_hidden()


def test_a_writer_keeps_the_draft_through_a_reload_and_an_outage(visit):
    page = consent(visit("Write for demo", PHONE))
    names = [chip.split()[0] for chip in page.locator(".chip").all_inner_texts()]
    box = page.locator("#text")
    box.fill(f"{names[0]} woke up.")
    expect(page.locator("#progress")).to_contain_text("3 words")
    expect(page.locator(".chip", has_text="missing")).to_have_count(3)
    page.get_by_role("button", name="Send my story").click()
    expect(page.get_by_role("alert")).to_contain_text("3 words")
    expect(box).to_have_value(f"{names[0]} woke up.")

    page.route("**/draft/", lambda request: request.abort())
    box.fill(text := story_text(names))
    expect(page.locator("#saved")).to_contain_text("No connection")
    page.goto(page.url)
    expect(box).to_have_value(text)
    page.unroute("**/draft/")
    expect(page.locator("#progress")).to_contain_text("a good length")
    assert fits_the_screen(page)
    page.get_by_role("button", name="Send my story").click()
    expect(page.get_by_text("We have your story.")).to_be_visible()


def test_an_admin_goes_from_the_printed_link_to_a_trained_model(visit):
    page = visit("Create the first admin (works once)")
    page.get_by_label("Username").fill("ada")
    for field in page.locator("[type=password]").all():
        field.fill("a long passphrase")
    page.get_by_role("button", name="Create the account").click()
    page.get_by_text("Model-written sample").click()
    page.get_by_role("button", name="Make a release").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "demo-v1.zip"
    page.get_by_role("link", name="Train on this release").click()
    page.get_by_label("Epochs").fill("2")
    page.locator("[name=_save]").click()
    expect(page.locator("#job")).to_contain_text("Test accuracy", timeout=90_000)
    expect(page.locator("#job")).to_contain_text("epoch 2/2")
