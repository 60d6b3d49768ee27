"""Who sat with whom, and on which web process."""

from collections import Counter, defaultdict
from typing import Any

import psutil
from django.db.models import Count, F, Q

from benchmarks.load.meter import milliseconds
from crowd.models import Study
from game.models import Seat

PERSON = "participant__recruiter_id"


def double_bookings(study: Study, shown: dict[str, list[int]]) -> dict[str, int]:
    """By the database as it is now, and by the tables that the bots were shown."""
    players, in_play = study.players.all(), study.rounds.exclude(table=None)
    together = Q(partner__partner=F("pk"), partner__table=F("table"))
    to_describe = in_play.filter(clue="", lapse="")
    to_guess = in_play.filter(answer="").exclude(guesser=None)
    people = study.assignments.values(PERSON).annotate(games=Count("pk"))
    sitters = Counter(table for tables in shown.values() for table in set(tables))
    return {
        "admitted_twice": people.filter(games__gt=1).count(),
        "partner_elsewhere": players.exclude(partner=None).exclude(together).count(),
        "clue_due_elsewhere": to_describe.exclude(describer__table=F("table")).count(),
        "guess_due_elsewhere": to_guess.exclude(guesser__table=F("table")).count(),
        "shown_a_table_again": sum(len(tables) > len(set(tables)) for tables in shown.values()),
        "tables_shown_to_three": sum(count > 2 for count in sitters.values()),
    }


def seats_of(study: Study) -> set[tuple[str, int]]:
    return set(Seat.objects.filter(player__study=study).values_list(f"player__{PERSON}", "table"))


def across_processes(study: Study, relays: list[tuple[int, float]]) -> dict[str, Any]:
    """A player's row names the process that holds their socket."""
    seats = Seat.objects.filter(player__study=study).exclude(player__address="")
    processes = defaultdict(list)
    for table, address in seats.values_list("table", "player__address"):
        processes[table].append(address.partition("/")[0])
    spans = {table: two[0] != two[1] for table, two in processes.items() if len(two) == 2}
    return {
        "pairs": len(spans),
        "pairs_across_processes": sum(spans.values()),
        "relay_across_ms": milliseconds([s for table, s in relays if spans.get(table) is True]),
        "relay_within_ms": milliseconds([s for table, s in relays if spans.get(table) is False]),
    }


def sockets_held(pids: dict[str, int], port: int) -> dict[str, int]:
    def count(pid: int) -> int:
        sockets = psutil.Process(pid).net_connections("tcp")
        return sum(s.status == psutil.CONN_ESTABLISHED and s.laddr[1] == port for s in sockets)

    return {name: count(pid) for name, pid in pids.items() if name.startswith("web")}
