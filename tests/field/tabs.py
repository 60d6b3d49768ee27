"""Players with a real socket. They never ask for a `sync`, so all their news was pushed."""

import itertools
import json
from contextlib import ExitStack, suppress

import httpx
from websockets.sync.client import connect

from crowd.views import COOKIE
from tests.support.world import AGREE, Person, make_study
from webapp.rehearsal.browser import HIDDEN_INPUT

PATIENCE = 60  # seconds, after which a frame is taken never to come
HTTP = {"timeout": PATIENCE, "trust_env": False, "verify": False}  # no TLS, so load no roots
UNHURRIED = {"lobby_seconds": 600, "patience_seconds": 600, "wait_share": 1}


class Tab(Person):
    def __init__(self, site, study):
        self.site, self.study = site, study
        self.view, self.refs, self.line = {"version": -1}, itertools.count(1), ExitStack()
        with httpx.Client(**HTTP) as http:
            form = dict(HIDDEN_INPUT.findall(http.get(f"{self.url}play/").text))
            http.post(f"{self.url}play/", data=form | AGREE, follow_redirects=True)
            self.token = http.cookies[COOKIE]
        self.connect()
        self.guess(self.todo("guess")[0], "Ann")
        self.describe(self.todo("describe")[0])

    @property
    def url(self):
        return f"{self.site}/s/{self.study.link_key}/"

    @property
    def headers(self):
        return {"Origin": self.site, "Cookie": f"{COOKIE}={self.token}"}

    def connect(self):
        self.disconnect()
        opening = connect(
            f"{self.url.replace('http', 'ws', 1)}socket/",
            additional_headers=self.headers,
            proxy=None,
            open_timeout=PATIENCE,
            ping_interval=None,
            max_queue=None,
        )
        self.socket = self.line.enter_context(opening)
        self.receive()

    def disconnect(self):
        self.line.close()

    def reload(self):
        assert httpx.get(f"{self.url}play/", headers=self.headers, **HTTP).status_code == 200
        self.connect()

    def receive(self, seconds=PATIENCE):
        frame = json.loads(self.socket.recv(seconds))
        if "view" in frame and frame["view"]["version"] >= self.view["version"]:
            self.view = frame["view"]
        return frame

    def is_notified(self, seconds):
        """A view with a `ref` was fetched by this tab's own process, and did not cross Redis."""
        with suppress(TimeoutError):
            while "ref" in self.receive(seconds):
                pass
            return True
        return False

    def until(self, condition):
        while not condition(self.view):
            self.receive()

    def post(self, kind, **fields):
        """Sends a move without waiting for its answer."""
        self.socket.send(json.dumps({"type": kind, "ref": (ref := next(self.refs)), **fields}))
        return ref

    def answer_to(self, ref):
        while (frame := self.receive()).get("ref") != ref:
            pass
        return frame["refusal"] and frame["refusal"]["reason"]

    def send(self, kind, **fields):
        return self.answer_to(self.post(kind, **fields))

    def guess_all(self):
        self.until(lambda view: all(r["clue"] for r in view["rounds"] if r["role"] == "guess"))
        for round_id in self.todo("guess"):
            assert self.guess(round_id, self.view["names"][0]) is None


class Room:
    """One test's way into the stack."""

    def __init__(self, stack):
        self.stack, self.tabs = stack, []

    def open_study(self, stories=2, **settings):
        self.study = self.stack.call(make_study, stories, **UNHURRIED | settings)

    def arrive(self, process=0):
        self.tabs.append(tab := Tab(self.stack.urls[process], self.study))
        return tab

    def seat_pair(self, processes=(0, 1)):
        pair = [self.arrive(process) for process in processes]
        for tab in pair:
            tab.go_on()
        pair[0].until(lambda view: view["table"])
        assert pair[0].view["table"] == pair[1].view["table"]
        return pair

    def player_id(self, tab):
        return self.stack.ask("SELECT id FROM crowd_participant WHERE token = %s", tab.token)[0]

    def players(self, column):
        query = f"SELECT {column} FROM game_player WHERE study_id = %s ORDER BY participant_id"
        return self.stack.ask(query, self.study.pk)

    def make_overdue(self, tab):
        self.stack.database.execute(
            "UPDATE game_player SET deadline = now() - interval '1 day' WHERE participant_id = %s",
            [self.player_id(tab)],
        )
