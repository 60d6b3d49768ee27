"""`python -m modelserver.serving RUN` answers each line of standard input, until that closes.

Its first line says that the run is loaded, or why not.
"""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from modelserver.serving.messages import Query, Reply
from modelserver.settings import Device

NICENESS = 10  # players on the same machine come first
WARM_UP = Query(story="Ann met Bob.", names=["Ann", "Bob"], descriptions=["the one who met"])


def serve(folder: Path, replies: TextIO) -> None:
    def send(reply: Reply) -> None:
        print(reply.model_dump_json(), file=replies, flush=True)

    try:
        from modelserver.serving.answering import answer
        from modelserver.training.devices import prepare_device
        from modelserver.training.runs import load_run

        guesser = load_run(folder, prepare_device(Device.AUTO))
        gc.freeze()  # or a collection that walks the libraries delays an answer by 0.2 s
        send(answer(guesser, WARM_UP))
    except Exception as error:
        send(Reply(error=f"{type(error).__name__}: {error}"))
        return
    for line in sys.stdin.buffer:
        try:
            query = Query.model_validate_json(line)
            with _within(query.seconds):
                reply = answer(guesser, query)
        except Exception as error:  # its message could quote a visitor's text
            reply = Reply(error=type(error).__name__)
        send(reply)


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """A text's cost depends on the encoder and the machine, so no limit of length bounds it."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds, 0.05)  # again, in case a finaliser swallows it
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


if __name__ == "__main__":
    os.nice(NICENESS)
    own_output = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # so that nothing a library prints passes for a reply
    serve(Path(sys.argv[1]), own_output)
