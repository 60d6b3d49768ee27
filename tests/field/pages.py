"""The game's page in Chromium, on a clock that only the test moves."""

from contextlib import contextmanager

from crowd.views import COOKIE

STEP, MOST_SECONDS = 0.25, 120


@contextmanager
def open_game(chromium, tab, serve_socket=None):
    """Takes over from the tab."""
    with chromium.new_context() as context:
        context.add_cookies([{"name": COOKIE, "value": tab.token, "url": tab.site}])
        page = context.new_page()
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        if serve_socket:
            page.route_web_socket("**/socket/", serve_socket)
        page.goto(f"{tab.url}play/")
        yield page


def seconds_until(page, locator):
    """By the page's clock."""
    for step in range(int(MOST_SECONDS / STEP)):
        if locator.is_visible():
            return step * STEP
        page.clock.run_for(int(1000 * STEP))
    raise AssertionError(f"{locator} never showed")
