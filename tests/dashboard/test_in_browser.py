from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.install import ROOT

SEED = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from tests.dashboard.synthetic import synthetic_study
from tests.review.desk import client_of
study = synthetic_study(writers=30, players=30, days=2, target_stories=200)
print(study.pk, client_of("admin").cookies["sessionid"].value)
"""
RAISE_TARGET = """
from crowd.models import Study
study = Study.objects.get()
study.target_stories = 9000
study.save()
"""


def test_it_refreshes_in_place_and_fits_a_phone(chromium, install):
    pk, session = install.python(SEED).split()
    phone, faults = {"width": 320, "height": 700}, []
    with install.serve() as server, chromium.new_context(viewport=phone) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
        page, url = context.new_page(), f"{server.url}/console/studies/{pk}/"
        page.on("pageerror", lambda error: faults.append(error))
        page.clock.install()
        for name in ("pilot-report/", "ethics-pack/", ""):
            page.goto(url + name)
            assert Axe().run(page, context="#board").response["violations"] == []
            assert page.evaluate("document.documentElement.scrollWidth") == 320

        page.fill("[name=people_a_day]", "12")
        page.click("#stories summary")
        place = page.locator("#stories").bounding_box()["y"]
        install.python(RAISE_TARGET)
        page.clock.fast_forward(10_000)
        expect(page.locator("#stories")).to_contain_text("Target 9,000")
        expect(page.locator("#alerts")).to_contain_text("more than the budget")
        expect(page.locator("#stories dl")).to_be_visible()
        expect(page.locator("[name=people_a_day]")).to_have_value("12")
        assert abs(page.locator("#stories").bounding_box()["y"] - place) < 2

        context.clear_cookies()
        page.clock.fast_forward(10_000)
        expect(page.locator("#offline")).to_be_visible()
    assert faults == []
