"""From the writing page's typing record to the reviewer's keys."""

import json

from playwright.sync_api import expect

from tests.stack.test_browser import consent
from tests.support.install import ROOT

SEED = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from tests.review.desk import EMAIL, client_of, written
from tests.support.world import make_study
from webapp.review.screening import catch_up
study = make_study()
for _ in range(3):
    written(study, EMAIL)
catch_up(study)
print(study.link_key, client_of("reviewer").cookies["sessionid"].value)
"""


def check_typing_record(page):
    box = page.locator("#text")
    box.press_sequentially("Hello therx")
    box.press("Backspace")
    keyboard = page.context.new_cdp_session(page)
    for word in ("e", "en", "end"):  # as a phone's keyboard does
        keyboard.send(
            "Input.imeSetComposition", {"text": word, "selectionStart": 1, "selectionEnd": 1}
        )
    keyboard.send("Input.insertText", {"text": "end"})
    for key in ("Control+a", "Control+x", "Control+v"):  # a move is no paste
        box.press(key)
    page.reload()
    expect(box).to_have_value("Hello therend")
    page.evaluate("navigator.clipboard.writeText(' from elsewhere')")
    box.press("Control+End")
    box.press("Control+v")
    record = json.loads(page.locator("[name=typing]").input_value())
    assert [record[key] for key in ("typed", "pasted", "pastes", "deleted")] == [14, 15, 1, 14]


def check_keys(page):
    said, rows = page.locator("#said"), page.locator("#list li[data-id]")
    expect(page.locator("#case mark")).to_have_text("amara.k@example.com")
    first, second, third = (row.get_attribute("data-id") for row in rows.all())
    page.keyboard.type("ja")
    expect(said).to_have_text("Kept 1 case.")
    expect(page.locator("#case article")).to_have_attribute("data-id", third)
    page.keyboard.type("xkxe")
    expect(page.locator("#reason")).to_be_focused()
    page.keyboard.type("a joke address\n")
    expect(said).to_have_text("Excluded 2 cases.")
    expect(rows).to_have_count(0)
    page.keyboard.type("uu")
    expect(rows).to_have_count(3)
    expect(page.locator("#case article")).to_have_attribute("data-id", second)

    other = page.context.new_page()
    other.goto(page.url + f"?id={first}")
    other.get_by_role("button", name="Keep").click()
    expect(other.locator("#said")).to_have_text("Kept 1 case.")
    page.keyboard.type("*a")
    expect(said).to_contain_text("Nothing was changed")
    expect(rows).to_have_count(2)
    page.keyboard.type("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_typing_is_counted_and_the_queue_works_by_keyboard(chromium, install):
    key, session = install.python(SEED).split()
    permissions, faults = ["clipboard-read", "clipboard-write"], []
    with install.serve() as server, chromium.new_context(permissions=permissions) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"{server.url}/s/{key}/write/")
        check_typing_record(consent(page))
        context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        page.goto(f"{server.url}/console/review/")
        check_keys(page)
    assert faults == []
