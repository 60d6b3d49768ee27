"""`python -m modelserver.serving RUN` answers each line of standard input, until that closes.

Its first line says that the run is loaded, or why not.
"""

import os
import sys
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
        send(answer(guesser, WARM_UP))
    except Exception as error:
        send(Reply(error=f"{type(error).__name__}: {error}"))
        return
    for line in sys.stdin.buffer:
        try:
            send(answer(guesser, Query.model_validate_json(line)))
        except Exception as error:  # its message could quote a visitor's text
            send(Reply(error=type(error).__name__))


if __name__ == "__main__":
    os.nice(NICENESS)
    own_output = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # so that nothing a library prints passes for a reply
    serve(Path(sys.argv[1]), own_output)
