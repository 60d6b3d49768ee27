"""Makes each kind of hand-out for a newcomer, through the services, and counts what it costs."""

import secrets
import statistics
import time
from collections.abc import Callable
from functools import partial

from django.db import connection
from django.utils import timezone

from crowd.admission import admit, admit_volunteer, enrol
from crowd.models import Posting, Role
from crowd.recruiters.base import Visitor
from game import dealing, lobby, queues, services
from game.models import Player
from game.moves import Move
from game.sitting import Sitting
from stories.services import start_draft
from tests.support.world import Person

SQLITE_STEPS_A_CALL = 10
DEALS: dict[str, Callable[[Sitting, Player], bool]] = {
    "story": lambda sitting, player: dealing.deal_new_rounds(sitting, [player]),
    "partner and story": lobby._pair_up,
    "stored clue": dealing.deal_stored_clues,
    "check": partial(dealing.deal_control, kind="check"),
    "second hidden guess": partial(dealing.deal_control, kind="solved_once"),
}


class Deal(Move):
    """The lobby would choose among the kinds by chance."""

    kind: str

    def make(self, sitting: Sitting, player: Player) -> None:
        assert DEALS[self.kind](sitting, player), f"there was no {self.kind} to hand out"


def probe(posting: Posting, samples: int) -> dict[str, dict[str, float]]:
    """Medians, by hand-out. Each is committed: a rollback would drop the prepared statements."""
    found: dict[str, list[tuple[float, int]]] = {}
    study = posting.study

    def measure(name: str, action: Callable[[], object]) -> None:
        found.setdefault(name, []).append(_cost(action))

    for _ in range(samples):
        for kind in DEALS:
            people = [Person(study) for _ in range(1 + ("partner" in kind))]
            for other in people[1:]:
                waits = {"phase": Player.Phase.WAITING, "deadline": timezone.now()}
                Player.objects.filter(pk=other.id).update(**waits)
            measure(kind, partial(services.play, player_id=people[0].id, move=Deal(kind=kind)))
            for person in people:
                person.send("leave")
        writer = admit_volunteer(participant=enrol(study=study), role=Role.WRITE).participant
        measure("names for a writer", partial(start_draft, writer=writer))
        assert writer.drafts.exists()
        visitor, now = Visitor(secrets.token_hex(8)), timezone.now()
        measure("admission", partial(admit, posting=posting, visitor=visitor, arrived_at=now))
        measure("work_remains", partial(queues.work_remains, study))
        measure("backlog_is_full", partial(queues.backlog_is_full, study))
    return {
        name: {
            "ms": round(1000 * statistics.median(seconds for seconds, _ in costs), 2),
            "work": statistics.median_low(work for _, work in costs),
        }
        for name, costs in found.items()
    }


def _cost(action: Callable[[], object]) -> tuple[float, int]:
    """Seconds, and the buffers that Postgres touched or the steps of SQLite's machine."""
    if connection.vendor == "postgresql":
        before = _buffers_touched()
        return seconds_for(action), _buffers_touched() - before
    calls: list[None] = []
    connection.connection.set_progress_handler(partial(calls.append, None), SQLITE_STEPS_A_CALL)
    seconds = seconds_for(action)
    connection.connection.set_progress_handler(None, 0)
    return seconds, SQLITE_STEPS_A_CALL * len(calls)


def seconds_for(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _buffers_touched() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_force_next_flush()")
        cursor.execute(
            "SELECT sum(pg_stat_get_blocks_fetched(oid)) FROM pg_class "
            "WHERE relnamespace = 'public'::regnamespace"
        )
        return int(cursor.fetchone()[0])
