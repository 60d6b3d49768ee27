"""Real sockets, to the real application, served from a thread of the test's own process."""

import json
import socket
import threading
from contextlib import ExitStack, contextmanager

import uvicorn
from websockets.sync.client import connect

from crowd.views import COOKIE
from game.frames import MAX_FRAME_BYTES
from tests.support.services import wait_until

PATIENCE = 30


@contextmanager
def serving():
    """Yields a function that opens a socket. There is no sweep, so only moves change things."""
    options = {"lifespan": "off", "log_config": None, "ws_max_size": MAX_FRAME_BYTES}
    server = uvicorn.Server(uvicorn.Config("webapp.asgi:application", **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()

        def open_socket(study, cookies):
            headers = {"Cookie": cookies}
            url, origin = f"ws://{host}/s/{study.link_key}/socket/", f"http://{host}"
            link = connect(url, origin=origin, additional_headers=headers, proxy=None)
            return links.enter_context(link)

        try:
            wait_until(lambda: server.started)
            with ExitStack() as links:
                yield open_socket
        finally:
            server.should_exit = True
            thread.join()


class Tab:
    """A person's socket, with every frame that it was ever sent."""

    def __init__(self, open_socket, person, at=None):
        self.person, self.frames, self.refs = person, [], iter(range(10**6, 10**7))
        own = person.participant
        self.link = open_socket(at or own.study, f"{COOKIE}={own.token}")
        self.view = {"version": -1}
        self.receive()

    def receive(self):
        while (frame := json.loads(self.link.recv(PATIENCE)))["type"] == "busy":
            pass
        self.frames.append(frame)
        if "view" in frame and frame["view"]["version"] >= self.view["version"]:
            self.view = frame["view"]
        return frame

    def send(self, kind, **fields):
        """Returns the answer. Notices that came before it are kept in `frames`."""
        ref = next(self.refs)
        self.link.send(json.dumps({"type": kind, "ref": ref, **fields}))
        while (frame := self.receive())["type"] == "view" and frame.get("ref") != ref:
            pass
        return frame

    def first_round(self):
        return next((round["id"] for round in self.view.get("rounds", [])), None)

    def rounds(self, state, role="guess"):
        return [r["id"] for r in self.view["rounds"] if (r["role"], r["state"]) == (role, state)]
