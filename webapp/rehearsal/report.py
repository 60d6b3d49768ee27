"""Sets what the bots saw against what the database holds."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef

from crowd.models import Role, Study
from game.models import RELEASED, Guess, HiddenGuess, Seat
from game.queues import target_met
from stories.models import Story
from stories.selectors import tally_of
from webapp.rehearsal.record import Record
from webapp.review.selectors import flagged_writers


def report(study: Study, record: Record, *, cpu_seconds: float | None) -> dict[str, Any]:
    guesses = Guess.objects.filter(round__study=study)
    stored = guesses.values_list("round", "guesser__participant__token", "name", "mode")
    modes = {(round_id, cookie, name): mode for round_id, cookie, name, mode in stored}
    by_mode = defaultdict(list)
    first_guesses: dict[int, bool] = {}
    for guess, correct in record.guesses.items():
        by_mode[modes.get(guess, "lost")].append(correct)
        first_guesses.setdefault(guess[0], correct)
    rounds, relays = len(first_guesses), record.relay_seconds
    return {
        "stories": len(record.stories),
        "rounds": rounds,
        "correct": sum(first_guesses.values()),
        "errors": record.errors.total(),
        "lost": sum(lost_work(study, record).values()),
        **_time(study, record),
        "relay_p99_ms": 1000 * float(np.percentile(relays, 99)) if relays else None,
        "server_cpu_ms_per_round": 1000 * cpu_seconds / rounds if cpu_seconds and rounds else None,
        "verified": tally_of(study).verified,
        "target_met": target_met(study),
        "participants": record.participants,
        "dropped": record.dropped,
        "turned_away": record.turned_away,
        **_screening(study, record),
        "modes": {
            mode: {"guesses": len(results), "correct": sum(results)}
            for mode, results in sorted(by_mode.items())
        },
    }


def lost_work(study: Study, record: Record) -> dict[str, int]:
    """What was acknowledged to a bot, and is not in the database."""

    def missing(acknowledged: Iterable[object], stored: Iterable[object]) -> int:
        return len(set(acknowledged) - set(stored))

    own, fields = {"round__study": study}, ("round", "guesser__participant__token", "name")
    return {
        "stories": missing(record.stories, study.stories.values_list("text", flat=True)),
        "clues": missing(record.clues, study.rounds.values_list("pk", "clue")),
        "guesses": missing(record.guesses, Guess.objects.filter(**own).values_list(*fields)),
        "hidden_guesses": missing(
            record.hidden_guesses, HiddenGuess.objects.filter(**own).values_list(*fields)
        ),
    }


def _time(study: Study, record: Record) -> dict[str, Any]:
    """Players' time, by the bots' clocks and by the server's."""
    own = study.assignments.filter(role=Role.PLAY).values_list(
        "participant__token", "waited", "seconds"
    )
    booked = [times for cookie, *times in own if cookie in record.conduct]
    waited, seconds = np.sum(booked, axis=0).tolist() if booked else (0, 0)
    # Without a guess or a target of their own, a player saw only clues and names.
    has_read = Exists(
        Guess.objects.filter(guesser=OuterRef("player"), round__story=OuterRef("story"))
    ) | Exists(study.rounds.filter(describer=OuterRef("player"), story=OuterRef("story")))
    readings = Seat.objects.filter(has_read, player__study=study).count()
    verified = tally_of(study).verified
    return {
        "idle_share": record.idle_seconds / record.paid_seconds if record.paid_seconds else 0.0,
        "server_idle_share": waited / seconds if seconds else 0.0,
        "player_seconds": record.paid_seconds,
        "readings_per_verified": readings / verified if verified else None,
    }


def _screening(study: Study, record: Record) -> dict[str, Any]:
    """Counts those who did some work. One who never got to cheat as planned was honest."""
    bots = {cookie: conduct for cookie, conduct in record.conduct.items() if conduct.has_worked}
    cheats = {cookie for cookie, conduct in bots.items() if conduct.has_cheated}
    honest = bots.keys() - cheats
    flags = study.players.filter(reliability__flag__gt="")
    flagged = {
        *flags.values_list("participant__token", flat=True),
        *flagged_writers(study).values_list("token", flat=True),
    }
    released = study.rounds.filter(RELEASED, story__status=Story.Status.ACTIVE)
    makers = released.values_list("describer__participant__token", "story__writer__token")
    tainted = [not cheats.isdisjoint(pair) for pair in makers]
    kinds = defaultdict(list)
    for cookie in cheats:
        kinds[bots[cookie].cheat].append(cookie in flagged)
    return {
        "cheats": len(cheats),
        "cheats_flagged": len(cheats & flagged),
        "honest": len(honest),
        "honest_flagged": len(honest & flagged),
        "released_by_cheats_share": sum(tainted) / max(1, len(tainted)),
        "cheat_kinds": {
            kind: {"cheats": len(caught), "flagged": sum(caught)}
            for kind, caught in sorted(kinds.items())
        },
    }
