"""The rules of a round, said again from the players' side. It takes only the deals on trust."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

SKIPS, REPORTS = 2, 3


@dataclass
class Seat:
    """One player at one table."""

    table: int
    reads: bool
    describes: set = field(default_factory=set)
    guesses: set = field(default_factory=set)
    hidden: set = field(default_factory=set)  # still to be answered without the story


class Model:
    def __init__(self):
        self.seats, self.tables_of = {}, defaultdict(set)
        self.clues, self.lapsed = {}, set()
        self.answers, self.hidden_answers = {}, {}  # by player and round
        self.hits, self.score, self.stories = Counter(), Counter(), Counter()
        self.skips, self.reports = Counter(), Counter()

    def open_targets(self, seat):
        return seat.describes - self.clues.keys() - self.lapsed

    def has_work(self, who):
        seat = self.seats[who]
        to_guess = (r for r in seat.guesses if r in self.clues and (who, r) not in self.answers)
        return bool(seat.hidden or self.open_targets(seat) or any(to_guess))

    def awaits_clue(self, who):
        """With nothing else to do."""
        to_come = self.seats[who].guesses - self.clues.keys() - self.lapsed
        return bool(to_come) and not self.has_work(who)

    def at_table(self, table):
        return [who for who, seat in self.seats.items() if seat.table == table]

    def play(self, who, kind, **move):
        """Returns whether the move is due to be refused, and whether it changes anything."""
        return getattr(self, f"_{kind}")(who, self.seats.get(who, Seat(None, False)), **move)

    def _clue(self, who, seat, round, text):
        if round not in self.open_targets(seat):
            return not (round in seat.describes and self.clues.get(round) == text), False
        if not text.startswith("the ") or text in map(self.clues.get, seat.describes):
            return True, False
        self.clues[round] = text
        return False, True

    def _skip(self, who, seat, round):
        if round not in self.open_targets(seat):
            return round not in seat.describes, False
        if self.skips[who] == SKIPS:
            return True, False
        self.skips[who] += 1
        self.lapsed.add(round)
        return False, True

    def _guess(self, who, seat, round, name):
        if round not in seat.guesses or round not in self.clues or seat.hidden:
            return True, False
        if (who, round) in self.answers:
            return self.answers[who, round] != name, False
        self.answers[who, round] = name
        return False, True

    def _hidden_guess(self, who, seat, round, name):
        if round not in seat.hidden:
            return False, False
        seat.hidden.remove(round)
        self.hidden_answers[who, round] = name
        return False, True

    def _report(self, who, seat, table, reason):
        if table != seat.table:
            return False, False
        if self.reports[who] == REPORTS:
            return True, False
        self.reports[who] += 1
        return False, True

    def _next(self, who, seat, table, alone):
        if table != seat.table or table is None:
            return False, table == seat.table
        refused = self.has_work(who) or (self.awaits_clue(who) and not alone)
        return refused, not refused

    def _leave(self, who, seat):
        return False, True

    def _stay(self, who, seat):
        return False, True

    def _sync(self, who, seat):
        return False, False

    def score_hit(self, who):
        table = self.seats[who].table
        self.hits[table] += 1
        for player in self.at_table(table):
            self.score[player] += 30 if self.hits[table] == 4 else 10

    def follow(self, who, view):
        """Take in where the server has put this player, and what it has dealt."""
        if (seat := self.seats.get(who)) and seat.table != view["table"]:
            self.stories[who] += seat.reads and not self.has_work(who)
            self.lapsed |= self.open_targets(seat)
            del self.seats[who]
        if view["table"] is None:
            return
        if who not in self.seats:
            assert view["table"] not in self.tables_of[who], "back at a table that they left"
            self.tables_of[who].add(view["table"])
            hidden = {r["id"] for r in view["rounds"] if r["state"] == "needs_hidden_guess"}
            self.seats[who] = Seat(view["table"], reads=False, hidden=hidden)
        if "story" in view:
            seat = self.seats[who]
            seat.reads = True
            for round in view["rounds"]:
                (seat.describes if round["role"] == "describe" else seat.guesses).add(round["id"])
