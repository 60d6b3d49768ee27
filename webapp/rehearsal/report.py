"""Sets what the bots saw against what the database holds."""

from collections import defaultdict
from typing import Any

import numpy as np

from crowd.models import Study
from game.models import Guess
from game.queues import target_met
from stories.selectors import tally_of
from webapp.rehearsal.record import Record


def report(study: Study, record: Record, *, cpu_seconds: float | None) -> dict[str, Any]:
    guesses = Guess.objects.filter(round__study=study)
    stored = guesses.values_list("round", "guesser__participant__token", "name", "mode")
    modes = {(round_id, cookie, name): mode for round_id, cookie, name, mode in stored}
    lost = (
        len(record.stories - set(study.stories.values_list("text", flat=True)))
        + len(record.clues - set(study.rounds.values_list("pk", "clue")))
        + len(record.guesses.keys() - modes.keys())
    )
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
        "lost": lost,
        "idle_share": record.idle_seconds / record.paid_seconds if record.paid_seconds else 0.0,
        "relay_p99_ms": 1000 * float(np.percentile(relays, 99)) if relays else None,
        "server_cpu_ms_per_round": 1000 * cpu_seconds / rounds if cpu_seconds and rounds else None,
        "verified": tally_of(study).verified,
        "target_met": target_met(study),
        "participants": record.participants,
        "dropped": record.dropped,
        "modes": {
            mode: {"guesses": len(results), "correct": sum(results)}
            for mode, results in sorted(by_mode.items())
        },
    }
