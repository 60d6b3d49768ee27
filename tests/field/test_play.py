"""What goes wrong during play in live studies."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from crowd.models import Assignment
from crowd.money.budget import budget_of
from crowd.views import COOKIE
from game.models import Round
from game.queues import target_met, work_remains
from stories.models import Draft
from tests.field.pages import open_game, seconds_until
from tests.stories.test_writing import Writer
from tests.support.paid import Lab, Worker
from tests.support.services import wait_until
from tests.support.world import make_study, seat_alone, story_text

A_FEW_SECONDS = 10


@pytest.mark.parametrize("how", ["leaves", "shuts the tab", "idles"])
@pytest.mark.django_db
def test_whoever_is_left_behind_is_told_paid_and_moved_on(clock, how):
    lab = Lab(stories=4, patience_seconds=20, wait_share=1)
    posting = lab.post("play")
    stays, goes = (Worker(lab, posting).player() for _ in range(2))
    for person in (stays, goes):
        person.go_on()
    goes.describe(finished := goes.todo("describe")[0])
    stays.describe_all()
    stays.guess_all()
    if how == "leaves":
        clock.shift(20.5)
        goes.send("leave")
        assert stays.view["notice"] == "partner_left"
        stays.go_on(alone=True)
    else:
        if how == "shuts the tab":
            goes.disconnect()
            assert stays.view["partner"] == "offline"
        clock.shift(20.5)
        stays.send("sync")  # as their socket's alarm does
        assert stays.view["notice"] == "partner_slow"
    assert (stays.view["phase"], stays.view["stories_done"]) == ("playing", 1)
    assert (stays.view["score"], Round.objects.get(pk=finished).right) == (10, 1)
    earned = dict(stays.worker.assignment.entries.values_list("kind", "amount"))
    assert earned == {"intro": 40, "story": 40, "waiting": 7}
    assert not goes.worker.assignment.entries.filter(kind="story").exists()
    lab.assert_books_balance()


def test_a_brief_drop_restores_the_same_place_on_any_process(room, stack):
    room.open_study(patience_seconds=400)
    ann, bob = room.seat_pair()
    ann.describe_all()
    bob.until(lambda _: len(bob.todo("guess")) == 2)
    before = bob.view
    bob.disconnect()
    ann.until(lambda view: view["partner"] == "offline")
    assert ann.view["seconds_left"] == 200  # the grace period
    bob.site = stack.urls[0]
    bob.connect()
    ann.until(lambda view: view["partner"] == "online")
    assert ann.view["seconds_left"] > 200
    passing = {"version": None, "seconds_left": None}
    assert bob.view | passing == before | passing
    bob.guess_all()


def test_a_deadline_is_settled_though_nothing_moves(room):
    room.open_study()
    ann, bob = room.seat_pair()
    bob.disconnect()  # so that only the stored deadline is left
    room.make_overdue(bob)
    ann.until(lambda view: view["notice"] == "partner_left")
    assert room.players("phase") == ["playing", "away"]


def test_rounds_that_are_overdue_at_a_restart_are_settled(room, stack):
    room.open_study()
    pair = room.seat_pair()
    pair[0].describe_all()
    stack.kill_web()
    for tab in pair:
        room.make_overdue(tab)
    stack.start_web()
    rounds = "SELECT (stored, lapse) FROM game_round WHERE study_id = %s AND table_id IS NULL"
    settled = wait_until(lambda: stack.ask(rounds, room.study.pk))
    assert sorted(settled) == [("f", "abandoned")] * 2 + [("t", "")] * 2


@pytest.mark.parametrize("trouble", ["hangs up", "says nothing"])
def test_a_page_whose_game_service_is_down_says_so_within_seconds(room, chromium, trouble):
    def serve_socket(socket):
        if is_up:
            socket.connect_to_server()
        elif trouble == "hangs up":
            socket.close()

    room.open_study()
    is_up = False
    with open_game(chromium, room.arrive(), serve_socket) as page:
        words = "cannot reach the game" if trouble == "hangs up" else "Reconnecting"
        assert seconds_until(page, page.get_by_text(words)) <= A_FEW_SECONDS
        is_up = True
        seconds_until(page, page.get_by_role("button", name="Start the game"))
        assert page.locator("#connection").is_hidden()


@pytest.mark.django_db
def test_opening_the_entry_link_again_resumes_and_then_shows_the_code(standin):
    lab = Lab(standin)
    worker = Worker(lab, lab.post("write"))
    first_tab = worker.open(worker.link).page
    names = worker.enter().page.context["draft"].names
    worker.client, worker.page = Client(), first_tab
    assert worker.submit(agree="on").page.context["draft"].names == names
    worker.client = Client()
    assert worker.open(worker.link).page.context["draft"].names == names
    worker.write()
    claims = budget_of(lab.study).claims
    worker.client = Client()
    assert worker.posting.completion_code in worker.open(worker.link).text
    assert (Assignment.objects.get().earned, budget_of(lab.study).claims) == (240, claims)


@pytest.mark.django_db
def test_a_form_that_is_resent_is_stored_once_credited_once_and_advances():
    lab = Lab()
    worker = Worker(lab, lab.post("write")).enter()
    form, text = worker.page, story_text(worker.page.context["draft"].names)
    for _ in range(2):
        worker.page = form
        assert "Story 2 of 2" in worker.submit(text=text).text
    assert (lab.study.stories.count(), worker.assignment.earned) == (1, 140)


@pytest.mark.django_db
def test_play_goes_on_until_every_story_is_done_though_people_walk_away():
    study = make_study(6, stories_per_game=1)
    for number in range(24):  # a story takes a describer and a guesser, and each is given up once
        person = seat_alone(study)
        assert person.view["phase"] == "playing"
        if number % 2 == 0:
            person.run_out_of_time()
        else:
            person.guess_all()
            person.describe_all()
            person.go_on()
    assert (target_met(study), work_remains(study)) == (True, False)
    assert set(study.stories.values_list("verified", flat=True)) == {4}
    assert seat_alone(study).view["phase"] == "no_work"


@pytest.mark.django_db
def test_an_abandoned_draft_gives_its_place_back():
    study = make_study(1, target_stories=2)
    assert Writer(study).draft is not None
    assert Writer(study).draft is None
    Draft.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    assert Writer(study).draft is not None


def test_a_move_that_the_server_cannot_read_does_not_block_the_next(room, chromium):
    room.open_study()
    (tab := room.arrive()).go_on(alone=True)
    with open_game(chromium, tab) as page:
        expect(page.locator("#clue")).to_be_visible()
        page.evaluate("document.getElementById('clue').value = 'the half \\ud83d'")
        page.locator("#send").click()
        expect(page.locator("#hint")).to_contain_text("could not be sent")
        page.locator("#clue").fill("the night owl")
        page.locator("#send").click()
        expect(page.locator("#rounds")).to_contain_text("the night owl")


def test_without_a_line_the_page_shows_no_countdown_and_no_way_to_leave_the_partner(room, chromium):
    def serve_socket(socket):
        lines.append(socket)
        socket.connect_to_server() if len(lines) == 1 else socket.close()

    room.open_study()
    lines, (ann, _) = [], room.seat_pair()
    ann.describe_all()
    with open_game(chromium, ann, serve_socket) as page:
        expect(page.locator("#go-alone")).to_be_visible()
        lines[0].close()
        expect(page.locator("#connection")).to_be_visible()
        assert page.locator("#go-alone").is_hidden() and page.locator("#patience").is_hidden()


def test_a_story_that_is_sent_in_an_outage_waits_on_its_page_and_then_goes(room, stack, chromium):
    room.open_study()
    tab = room.arrive()
    with chromium.new_context() as context:
        context.add_cookies([{"name": COOKIE, "value": tab.token, "url": tab.site}])
        page = context.new_page()
        page.goto(f"{tab.url}write/")
        names = page.locator("main p strong").inner_text().split(", ")
        page.route("**/write/**", lambda route: route.abort())
        page.locator("#text").fill(text := story_text(names))
        page.get_by_role("button", name="Send my story").click()
        expect(page.locator("#saved")).to_contain_text("Not sent yet")
        page.unroute("**/write/**")
        expect(page.get_by_text("We have your story")).to_be_visible()
    assert stack.ask("SELECT count(*) FROM stories_story WHERE text = %s", text) == [1]
