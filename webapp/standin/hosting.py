"""One process of an install serves the stand-in, and leaves a card that tells the others where."""

import atexit
import json
import threading
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from django.conf import settings
from filelock import FileLock, Timeout

_kept = ExitStack()
atexit.register(_kept.close)
_hosting = threading.Lock()


def host_stand_in() -> None:
    """Serve it until this process ends, unless that is being done already."""
    if not _hosting.acquire(blocking=False):
        return
    card = settings.STAND_IN_CARD
    try:
        _kept.enter_context(FileLock(card.with_suffix(".lock"), timeout=0, thread_local=False))
    except Timeout:
        _hosting.release()
        return
    from webapp.standin.records import TOKEN, WORKSPACE_ID
    from webapp.standin.server import running

    # Its earlier port if that is free, since open pages and bots still point there.
    earlier = urlsplit(json.loads(card.read_text())["url"]).port if card.exists() else 0
    for port in (earlier or 0, 0):
        with suppress(OSError):
            url = _kept.enter_context(running(port, card.with_suffix(".sqlite3"))).url
            break
    draft = card.with_suffix(".new")
    draft.write_text(json.dumps({"url": url, "token": TOKEN, "workspace": WORKSPACE_ID}))
    draft.replace(card)
