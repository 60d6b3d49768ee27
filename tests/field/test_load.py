"""What goes wrong under load in live studies, and with Redis."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
from playwright.sync_api import expect

from game import relay
from tests.field.pages import open_game
from tests.field.stack import at_once
from tests.field.tabs import PATIENCE
from tests.support.services import wait_until

OWN_CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
MOST_CONNECTIONS, GAME_THREADS = 20, 4  # for one process
# Writing to one round takes for as long as the table `stall` has a row.
STALL = """
CREATE TABLE stall AS SELECT 1;
CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    WHILE EXISTS (SELECT FROM stall) LOOP PERFORM pg_sleep(0.05); END LOOP;
    RETURN NEW;
END $$;
CREATE TRIGGER stall BEFORE UPDATE ON game_round
    FOR EACH ROW WHEN (NEW.id = {}) EXECUTE FUNCTION stall();
"""


def play_story(tab):
    tab.describe_all()
    tab.guess_all()
    table = tab.view["table"]
    tab.go_on()
    tab.until(lambda view: view["table"] != table)


def deliver_at_once(address, frames):
    async def deliver():
        await asyncio.gather(*(relay.deliver([(address, frame)]) for frame in frames))

    asyncio.run(deliver())


def test_one_slow_query_does_not_freeze_other_games(room, stack):
    room.open_study(3)
    (stalled, _), others = room.seat_pair((0, 0)), room.seat_pair((0, 0))
    round_id = stalled.todo("describe")[0]
    sleeping = f"{OWN_CONNECTIONS} AND wait_event = 'PgSleep'"
    stack.database.execute(STALL.format(round_id))
    try:
        move = stalled.post("clue", round=round_id, text="the night owl")
        wait_until(lambda: stack.ask(sleeping)[0])
        at_once(play_story, others)
        wait_until(lambda: stack.ask(sleeping)[0])
    finally:
        stack.database.execute("DELETE FROM stall")
    assert stalled.answer_to(move) is None


def test_more_stuck_games_than_threads_do_not_freeze_another(room, stack):
    room.open_study(8, lobby_seconds=0)
    *stuck, free = at_once(room.arrive, [0] * (2 + GAME_THREADS))
    for tab in (*stuck, free):
        tab.go_on(alone=True)
    with stack.connect() as holder:
        lock = "SELECT 1 FROM game_player WHERE participant_id = ANY(%s) FOR UPDATE"
        holder.execute(lock, [list(map(room.player_id, stuck))])
        moves = [tab.post("skip", round=tab.todo("describe")[0]) for tab in stuck]
        assert {tab.receive()["type"] for tab in stuck} == {"busy"}
        free.describe_all()
    assert not any(tab.answer_to(move) for tab, move in zip(stuck, moves, strict=True))


def test_reloads_keep_the_database_connections_bounded(room, stack):
    room.open_study()
    tabs = at_once(room.arrive, [0] * 60)
    with ThreadPoolExecutor() as pool:
        reloading = pool.submit(at_once, lambda tab: (tab.reload(), tab.reload()), tabs)
        counts = stack.ask(OWN_CONNECTIONS)
        while not reloading.done():
            counts += stack.ask(OWN_CONNECTIONS)
            time.sleep(0.02)
        reloading.result()
    assert [tab.send("sync") for tab in tabs] == [None] * 60
    assert max(counts) <= len(stack.servers) * MOST_CONNECTIONS


def test_simultaneous_moves_on_two_processes_all_count(room, stack):
    room.open_study(5, stories_per_game=5)
    pair = room.seat_pair()
    for _ in range(5):
        at_once(play_story, pair)
        assert pair[0].view["table"] == pair[1].view["table"]
    assert room.players("stories_done") == [5, 5]
    guesses = "(SELECT count(*) FROM game_guess WHERE guesser_id = participant_id)"
    assert room.players(guesses) == [10, 10]


def test_150_sends_at_once_all_cross_redis(room, stack):
    room.open_study()
    tab = room.arrive()
    frames = [{"type": "view", "view": tab.view, "number": number} for number in range(150)]
    stack.call(deliver_at_once, room.players("address")[0], frames)
    assert sorted(tab.receive()["number"] for _ in frames) == list(range(150))


def test_a_socket_that_was_idle_for_15_seconds_still_hears_its_partner(room, stack):
    def subscriptions():
        return {client["id"] for client in stack.redis.client_list("pubsub")}

    room.open_study()
    ann, bob = room.seat_pair()
    before = subscriptions()
    time.sleep(15)  # redis-py gives up on a read after 5 by default
    assert subscriptions() == before != set()
    ann.describe_all()
    assert bob.is_notified(PATIENCE)


def test_play_goes_on_without_redis_and_notices_resume_after_its_restart(room, stack):
    def hears_again(listener, other):
        while listener.is_notified(0):
            pass
        other.connect()
        return listener.is_notified(1)

    room.open_study()
    ann, bob = room.seat_pair()
    stack.redis_process.close()
    try:
        for tab in (ann, bob):
            tab.describe_all()
        for tab in (ann, bob):
            tab.guess_all()
    finally:
        stack.start_redis()
    wait_until(lambda: hears_again(ann, bob))
    wait_until(lambda: hears_again(bob, ann))


def test_an_event_that_redis_drops_is_made_good_from_the_database(room, stack):
    room.open_study()
    ann, bob = room.seat_pair()
    stack.redis.execute_command("ACL", "SETUSER", "default", "-publish")
    try:
        ann.describe_all()
        bob.guess_all()
        wait_until(stack.redis.acl_log)  # which lists what Redis refused
    finally:
        stack.redis.execute_command("ACL", "SETUSER", "default", "+publish")


def test_a_page_recovers_by_itself_from_a_missing_broadcast(room, chromium):
    def lose_notices_of_the_clue(socket):
        def pass_on(frame):
            is_notice = "night owl" in frame and not asked
            (lost.append if is_notice else socket.send)(frame)

        server = socket.connect_to_server()
        server.on_message(pass_on)
        socket.on_message(lambda frame: (asked.append(frame), server.send(frame)))

    room.open_study()
    (ann, bob), lost, asked = room.seat_pair(), [], []
    ann.describe_all()
    with open_game(chromium, ann, lose_notices_of_the_clue) as page:
        expect(page.locator("#between-title")).to_have_text("Your partner is writing a clue")
        bob.describe(bob.todo("describe")[0], "the night owl")
        wait_until(lambda: page.locator("#given").is_hidden() and lost)
        page.clock.run_for(5000)
        expect(page.locator("#given")).to_have_text("“the night owl”")


def test_a_row_that_a_dead_process_still_holds_stops_no_pulse(room, stack):
    room.open_study()
    stuck, _ = room.seat_pair()
    player, execute = room.player_id(stuck), stack.database.execute
    execute("UPDATE game_player SET address = 'web.dead/1' WHERE participant_id = %s", [player])
    with psycopg.connect(stack.database.info.dsn) as holder:
        as_a_move_does = "SELECT FROM game_player WHERE participant_id = %s FOR NO KEY UPDATE"
        holder.execute(as_a_move_does, [player])
        execute("INSERT INTO crowd_pulse VALUES ('web.dead', now() - interval '1 minute')")
        wait_until(lambda: not stack.ask("SELECT 1 FROM crowd_pulse WHERE name = 'web.dead'"))
