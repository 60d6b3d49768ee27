"""What the bots saw, kept apart from the database so that the two can be compared."""

import time
from collections import Counter
from dataclasses import dataclass, field

from modelserver.commandline import say

ERRORS_SHOWN = 10


class Conduct:
    cheat = ""  # how the participant means to cheat, if at all
    has_cheated = False
    has_worked = False
    has_left = False


@dataclass
class Record:
    stories: dict[str, list[str]] = field(default_factory=dict)  # the names, by text
    clues: set[tuple[int, str]] = field(default_factory=set)  # round, text
    guesses: dict[tuple[int, str, str], bool] = field(default_factory=dict)  # round, cookie, name
    hidden_guesses: set[tuple[int, str, str]] = field(default_factory=set)  # likewise
    errors: Counter[str] = field(default_factory=Counter)
    conduct: dict[str, Conduct] = field(default_factory=dict)  # by cookie
    in_lobby: set[object] = field(default_factory=set)
    participants: int = 0
    dropped: int = 0
    turned_away: int = 0
    paid_seconds: float = 0
    idle_seconds: float = 0
    relay_seconds: list[float] = field(default_factory=list)
    _clue_sent_at: dict[int, float] = field(default_factory=dict)

    def note_error(self, error: Exception) -> None:
        cause = f"{type(error).__name__}: {error}"[:200]
        if self.errors.total() < ERRORS_SHOWN:
            say(f"A bot failed: {cause}")
        self.errors[cause] += 1

    def note_clue_sent(self, round_id: int) -> None:
        self._clue_sent_at[round_id] = time.monotonic()

    def note_clue_relayed(self, round_id: int) -> None:
        if sent_at := self._clue_sent_at.pop(round_id, None):
            self.relay_seconds.append(time.monotonic() - sent_at)
